//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// A phase is over when its goal is reached and the subject has been at rest for this long.
	restPeriod = 1500 * time.Millisecond
	pollPeriod = 100 * time.Millisecond
	// A subject that uses more than restingCPU between two polls is at work.
	restingCPU   = 2 * time.Millisecond
	phaseTimeout = 5 * time.Minute
	// The edits are spread evenly over editPeriod.
	editPeriod = 2 * time.Second
)

// trial is the measuring of one subject.
type trial struct {
	*cluster
	user    string
	process *process
	seen    *observer
	spent   time.Duration // CPU time, up to the last poll
}

func (c *cluster) measure(ctx context.Context, who *subject, binary string) (*result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	user, config, err := c.addUser(ctx, who.role)
	if err != nil {
		return nil, err
	}
	t := &trial{cluster: c, user: user}
	if t.seen, err = observe(ctx, c.admin); err != nil {
		return nil, err
	}
	if t.process, err = launch(binary, who.args, config); err != nil {
		return nil, err
	}
	defer t.process.discard()
	r := &result{scene: c.scene, subject: who}
	if err := t.run(ctx, r); err != nil {
		return nil, fmt.Errorf("%w; its output ended:\n%s", err, t.process.lastWords())
	}
	return r, nil
}

func (t *trial) run(ctx context.Context, r *result) (err error) {
	r.start, err = t.phase(ctx, nil, func(p *phase) bool {
		recorded, _ := t.seen.counts()
		return p.requests["watch"] >= 2 && (r.subject.program != davit || recorded == t.workloads)
	})
	if err != nil {
		return fmt.Errorf("at the start: %w", err)
	}
	if t.relist {
		// Each watch is refused once as too old, and opened again after its list.
		r.relist, err = t.phase(ctx, t.expireWatches, func(p *phase) bool {
			return p.requests["list"] > 0 && p.requests["watch"] >= 2*r.start.requests["watch"]
		})
		if err != nil {
			return fmt.Errorf("waiting for a new list: %w", err)
		}
	}
	r.edits, err = t.phase(ctx, t.edit, func(*phase) bool {
		_, restarted := t.seen.counts()
		return restarted >= t.edits
	})
	if err != nil {
		return fmt.Errorf("waiting for the restarts: %w", err)
	}
	if t.idle > 0 {
		end := time.Now().Add(t.idle)
		if r.idle, err = t.phase(ctx, nil, func(*phase) bool { return time.Now().After(end) }); err != nil {
			return fmt.Errorf("while idle: %w", err)
		}
	}
	if r.peak, err = t.process.peak(); err != nil {
		return err
	}
	if r.cpu, err = t.process.stop(); err != nil {
		return err
	}
	return t.seen.check(t.scene)
}

// phase acts, if there is anything to do, and measures until the goal is reached and the subject rests.
func (t *trial) phase(ctx context.Context, act func(context.Context) error, reached func(*phase) bool) (phase, error) {
	p, began := phase{requests: requests{}}, time.Now()
	if act != nil {
		if err := act(ctx); err != nil {
			return p, err
		}
	}
	err := wait.PollUntilContextTimeout(ctx, pollPeriod, phaseTimeout, true, func(context.Context) (bool, error) {
		working, err := t.poll(&p)
		if working {
			p.elapsed = time.Since(began)
		}
		return reached(&p) && time.Since(began) >= p.elapsed+restPeriod, err
	})
	return p, err
}

// poll adds to the phase what the subject has cost since the last poll.
func (t *trial) poll(p *phase) (working bool, err error) {
	spent, err := t.process.cpu()
	if err != nil {
		return false, err
	}
	arrived, err := t.audit.Next()
	before := p.requests.besides(lease)
	for _, request := range arrived {
		if request.User == t.user {
			p.requests.add(request)
		}
	}
	working = p.requests.besides(lease) > before || spent-t.spent > restingCPU
	p.cpu, t.spent = p.cpu+spent-t.spent, spent
	return working, err
}

func (t *trial) edit(ctx context.Context) error {
	pace := time.NewTicker(editPeriod / time.Duration(t.edits))
	defer pace.Stop()
	for i := range t.edits {
		if err := t.setMode(ctx, i, secondMode); err != nil {
			return err
		}
		<-pace.C
	}
	return nil
}

// expireWatches makes a write that no watch of the subject reports, then restarts the server.
func (t *trial) expireWatches(ctx context.Context) error {
	unseen := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: t.user}}
	if err := only(t.admin.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Create(ctx, unseen, metav1.CreateOptions{})); err != nil {
		return err
	}
	return t.server.Restart()
}
