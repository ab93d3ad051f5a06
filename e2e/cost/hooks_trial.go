//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// idlePoll is how often shell-operator looks at an idle queue. The pauses between a run and the next write
	// cover that period evenly, so that no phase of it is favoured.
	idlePoll    = 250 * time.Millisecond
	leastPause  = 50 * time.Millisecond
	journalPoll = 40 * time.Millisecond
)

// hookTrial is the measuring of one subject whose hooks keep a journal.
type hookTrial struct {
	trial
	dir string
}

// hookRun is one start of a hook.
type hookRun struct {
	hook  string
	began time.Time
	file  string // a copy of its binding context
}

func (c *cluster) playHooks(ctx context.Context, given binaries) (measured results, err error) {
	if err := c.fillForHooks(ctx); err != nil {
		return nil, err
	}
	var first []string
	for _, who := range c.subjects {
		if given[who.program] == "" {
			continue
		}
		log.Printf("%s: %s", c.name, who.name)
		r, contexts, err := c.measureHooks(ctx, who, given[who.program])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", who.name, err)
		}
		if measured = append(measured, r); first == nil {
			first = contexts
		}
		if !slices.Equal(contexts, first) {
			return nil, fmt.Errorf("%s and %s gave the hooks different contexts", who.name, measured[0].subject.name)
		}
	}
	return measured, nil
}

// measureHooks also returns the context of each run.
func (c *cluster) measureHooks(ctx context.Context, who *subject, binary string) (r *result, contexts []string, err error) {
	t := &hookTrial{trial: trial{cluster: c}}
	if t.dir, err = os.MkdirTemp("", "davit-cost-"); err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(t.dir) }()
	if err := writeHooks(t.dir); err != nil {
		return nil, nil, err
	}
	if err := t.setProbe(ctx, firstMode); err != nil {
		return nil, nil, err
	}
	user, config, err := c.addUser(ctx, nil)
	if err != nil {
		return nil, nil, err
	}
	t.user = user
	began := time.Now()
	if t.process, err = launch(binary, hookArgs(who, t.dir), config); err != nil {
		return nil, nil, err
	}
	defer t.process.discard()
	r = &result{scene: c.scene, subject: who}
	if err := t.run(ctx, began, r); err != nil {
		return nil, nil, fmt.Errorf("%w; its output ended:\n%s", err, t.process.lastWords())
	}
	contexts, err = t.check()
	return r, contexts, err
}

func (t *hookTrial) run(ctx context.Context, began time.Time, r *result) error {
	last, err := t.awaitRun(ctx, watchingHooks)
	if err != nil {
		return fmt.Errorf("waiting for the last Synchronization: %w", err)
	}
	r.synchronized = last.began.Sub(began)
	if _, err := t.phase(ctx, nil, func(*phase) bool { return true }); err != nil {
		return fmt.Errorf("waiting for it to come to rest: %w", err)
	}
	for i := range t.edits {
		<-time.After(time.Until(last.began.Add(leastPause + idlePoll*time.Duration(i)/time.Duration(t.edits))))
		sent := time.Now()
		if err := t.setProbe(ctx, fmt.Sprint(i)); err != nil {
			return err
		}
		r.writes = append(r.writes, time.Since(sent))
		if last, err = t.awaitRun(ctx, watchingHooks+1+i); err != nil {
			return fmt.Errorf("waiting for the hook after write %d: %w", i+1, err)
		}
		r.delays = append(r.delays, last.began.Sub(sent))
	}
	slices.Sort(r.delays)
	slices.Sort(r.writes)
	if r.peak, err = t.process.peak(); err != nil {
		return err
	}
	if r.cpu, err = t.process.cpu(); err != nil {
		return err
	}
	return only(t.process.stop())
}

func (t *hookTrial) setProbe(ctx context.Context, value string) error {
	config := watchedConfig(0)
	config.Data[probeKey] = value
	return only(t.admin.CoreV1().ConfigMaps(config.Namespace).Update(ctx, config, metav1.UpdateOptions{}))
}

// awaitRun counts from 0. Its polls are no part of any figure, since the hooks read the clock.
func (t *hookTrial) awaitRun(ctx context.Context, n int) (run hookRun, err error) {
	err = wait.PollUntilContextTimeout(ctx, journalPoll, phaseTimeout, false, func(context.Context) (bool, error) {
		runs, err := t.runs()
		if len(runs) <= n && err == nil {
			return false, only(t.process.cpu())
		}
		if err == nil {
			run = runs[n]
		}
		return true, err
	})
	return run, err
}

func (t *hookTrial) runs() (runs []hookRun, err error) {
	journal, err := os.ReadFile(filepath.Join(t.dir, "journal"))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(journal)) {
		var seconds, micros int64
		var hook string
		if _, err := fmt.Sscanf(line, "%d.%d %s", &seconds, &micros, &hook); err != nil {
			return nil, fmt.Errorf("a hook noted %q, which has no time; install bash 5 or later", line)
		}
		runs = append(runs, hookRun{hook, time.Unix(seconds, micros*1000), filepath.Join(t.dir, "runs", strings.Fields(line)[0])})
	}
	return runs, nil
}

// check makes sure that the subject did the job: a full Synchronization of each hook, then one run of the probe for each write.
func (t *hookTrial) check() (contexts []string, err error) {
	runs, err := t.runs()
	if err != nil {
		return nil, err
	}
	if want := watchingHooks + 1 + t.edits; len(runs) != want {
		return nil, fmt.Errorf("hooks ran %d times, not %d", len(runs), want)
	}
	for i, run := range runs {
		text, err := os.ReadFile(run.file)
		if err != nil {
			return nil, err
		}
		var got []struct {
			Objects      []struct{}
			FilterResult string
		}
		ok := json.Unmarshal(text, &got) == nil && len(got) == 1
		if write := i - watchingHooks - 1; write >= 0 {
			ok = ok && run.hook == probeHook && got[0].FilterResult == fmt.Sprint(write)
		} else if run.hook != probeHook {
			ok = ok && len(got[0].Objects) >= watchedConfigs // The server has a few of its own.
		}
		if !ok {
			return nil, fmt.Errorf("run %d, of the hook %s, got the wrong context: %.200s", i+1, run.hook, text)
		}
		contexts = append(contexts, string(text))
	}
	return contexts, nil
}
