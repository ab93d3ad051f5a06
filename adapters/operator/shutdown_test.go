//go:build unix

package operator

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/benbjohnson/clock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/davit-operator/davit/core/port"
)

// patientClock tells a spec when the time for hooks has begun to run.
type patientClock struct {
	*clock.Mock
	waiting atomic.Bool
}

func (c *patientClock) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if d == hookPatience {
		defer c.waiting.Store(true)
	}
	return c.Mock.WithTimeout(ctx, d)
}

var _ = Describe("a loop that is stopped while a hook runs", func() {
	const hook = `#!/bin/sh
[ "$1" = --config ] && exec echo '{"configVersion": "v1", "onStartup": 1}'
trap ': >.terminated; exit 1' TERM
: >.began
until [ -e .go ]; do sleep 0.02; done
`
	var (
		dir  string
		mock *patientClock
		done chan error
	)
	BeforeEach(func() {
		dir, mock, done = GinkgoT().TempDir(), &patientClock{Mock: clock.NewMock()}, make(chan error, 1)
		Expect(os.WriteFile(filepath.Join(dir, "a.sh"), []byte(hook), 0o700)).To(Succeed())
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		config := configFrom("--restart=false", "--hooks-dir", dir)
		Expect(LoadHooks(ctx, &config, Processes{})).To(Succeed())
		l := newLoop(config, Ports{Clock: mock, Processes: Processes{TempDir: GinkgoT().TempDir()}})
		go func() {
			_, err := l.run(ctx)
			done <- err
		}()
		Eventually(filepath.Join).WithArguments(dir, ".began").Should(BeAnExistingFile())
		stop()
		Eventually(mock.waiting.Load).Should(BeTrue())
	})

	It("waits for it, for longer than for writes", func() {
		mock.Add(hookPatience - 1)
		Expect(os.WriteFile(filepath.Join(dir, ".go"), nil, 0o600)).To(Succeed())
		Eventually(done).Should(Receive(Succeed()))
		Expect(filepath.Join(dir, ".terminated")).NotTo(BeAnExistingFile())
	})

	It("sends it TERM at the deadline, and fails", func() {
		mock.Add(hookPatience)
		Eventually(done).Should(Receive(MatchError(ErrHookCutShort)))
		Expect(filepath.Join(dir, ".terminated")).To(BeAnExistingFile())
	})
})

var _ = It("starts no queued hook, but any webhook's, until the hook of a lost term has ended", func() {
	ts := newTasks()
	run := func(seq uint64, event string) port.Run {
		return port.Run{Call: port.Call{ID: port.ID{Owner: "hook", Seq: seq}}, Fields: []port.Field{{Key: "event", Value: event}}}
	}
	send := func(requests ...port.Request) (sent []*task) {
		for _, request := range requests {
			ts.add(request)
		}
		ts.dispatch(func(t *task) context.CancelFunc {
			sent = append(sent, t)
			return func() {}
		})
		return sent
	}
	old, next, call := run(1, "schedule"), run(2, "onStartup"), run(3, "kubernetesValidating")
	dying := send(old)[0]
	ts.cancel(old.ID)
	Expect(send(next, call)).To(ConsistOf(BeIdenticalTo(ts.byID[call.ID])))
	Expect(ts.answered(dying, port.Ran{ID: old.ID})).To(BeFalse())
	Expect(send()).To(ConsistOf(BeIdenticalTo(ts.byID[next.ID])))
})

var _ = Describe("the client for patch files", func() {
	var d *Driver
	target := port.Ref{Resource: port.Resource{Version: "v1", Plural: "configmaps"}, Namespace: "a", Name: "b"}
	get := func(ctx context.Context) port.Reply {
		return d.Do(ctx, port.Get{Call: port.Call{Target: target, Raw: true}})
	}
	connectWith := func(qps float32, limits ClientLimits) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) }))
		DeferCleanup(server.Close)
		cluster := &rest.Config{Host: server.URL, QPS: qps, Burst: 1}
		ports, err := connect(cluster)
		Expect(err).NotTo(HaveOccurred())
		d = NewDriver(configFrom(), ports)
		Expect(d.connectPatcher(cluster, limits)).To(Succeed())
	}
	const onceADay = 1e-5

	It("does not wait for the other's rate limit", func(ctx context.Context) {
		connectWith(onceADay, ClientLimits{QPS: -1})
		for range 3 {
			Expect(get(ctx).Failed()).To(HaveField("Class", port.NotFound))
		}
	})

	It("has a rate limit and a time-out of its own", func(ctx context.Context) {
		connectWith(-1, ClientLimits{QPS: onceADay, Burst: 1, Timeout: time.Millisecond})
		get(ctx)
		Expect(get(ctx).Failed()).To(HaveField("Message", ContainSubstring("no answer within 1ms")))
	})
})
