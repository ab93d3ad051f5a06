// Package operator runs davit's core against a cluster.
//
// [Run] is the production loop, with goroutines and the wall clock. A [Driver] is the same core
// and adapters with neither: its caller decides when each request is made and answered, which is
// how the simulator runs them.
package operator

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/kubernetes"

	"github.com/davit-operator/davit/adapters/internal/kube"
	"github.com/davit-operator/davit/adapters/internal/metrics"
	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
)

// Ports is the world that a [Driver] acts on.
type Ports struct {
	Client kubernetes.Interface
	Server string // the API server's address, for messages
	Clock  clock.Clock
	// Note receives each decision, during the [Driver.Step] that made it. It may be nil.
	Note func(port.Note)
}

// Driver is one life of the operator. Step, NextWake, Busy and Pending must be called one at a time.
// The other methods are safe for concurrent use.
type Driver struct {
	engine   *core.Engine
	client   kube.Client
	note     func(port.Note)
	metrics  metrics.Store
	notReady atomic.Pointer[string]
}

// Stream is an established watch.
type Stream interface {
	// Next blocks for the next [port.Observed], or for the [port.Closed] that ends the stream.
	Next(ctx context.Context) port.Reply
	Close()
}

var (
	requestsMetric = &port.Metric{Name: "davit_api_requests_total", Labels: []string{"verb", "resource", "result"},
		Help: "Requests to the API server. A list counts once, however many pages it takes."}
	readyMetric = &port.Metric{Name: "davit_ready", Gauge: true, Help: "1 while /readyz succeeds."}
)

// NewDriver returns a driver that waits for [port.Start].
func NewDriver(config core.Config, ports Ports) *Driver {
	d := &Driver{
		engine: core.New(config),
		client: kube.Client{Typed: ports.Client, Server: ports.Server, Clock: ports.Clock},
		note:   ports.Note,
	}
	if d.note == nil {
		d.note = func(port.Note) {}
	}
	d.notReady.Store(new("starting"))
	d.metrics.Apply(port.Measure{Metric: readyMetric})
	return d
}

// Step gives the core an input, carries out the effects that cannot block, and returns the rest.
func (d *Driver) Step(now time.Time, in port.Input) []port.Request {
	var requests []port.Request
	for _, effect := range d.engine.Step(now, in) {
		switch e := effect.(type) {
		case port.Request:
			requests = append(requests, e)
		case port.Note:
			d.note(e)
		case port.Measure:
			d.metrics.Apply(e)
		case port.Readiness:
			d.setReadiness(e.Problem)
		}
	}
	return requests
}

func (d *Driver) setReadiness(problem string) {
	switch before := *d.notReady.Swap(&problem); {
	case before != "" && problem == "":
		d.metrics.Apply(port.Measure{Metric: readyMetric, Add: 1})
		d.note(port.Note{Level: port.Info, Reason: "Ready", Message: "is in step with the cluster"})
	case before == "" && problem != "":
		d.metrics.Apply(port.Measure{Metric: readyMetric, Add: -1})
	}
}

// Do carries out any request but a watch, and blocks until it has the answer.
func (d *Driver) Do(ctx context.Context, request port.Request) port.Reply {
	reply := d.client.Do(ctx, request)
	d.count(request, reply)
	return reply
}

// Open establishes a watch. It returns a stream and [port.Opened], or nil and [port.Closed].
func (d *Driver) Open(ctx context.Context, request port.Watch) (Stream, port.Reply) {
	stream, reply := d.client.Open(ctx, request)
	d.count(request, reply)
	if stream == nil {
		return nil, reply
	}
	return stream, reply
}

func (d *Driver) count(request port.Request, reply port.Reply) {
	result := "ok"
	if failure := reply.Failed(); failure != nil {
		result = string(failure.Class)
	}
	labels := []string{request.Verb(), request.Header().Target.Resource.Plural, result}
	d.metrics.Apply(port.Measure{Metric: requestsMetric, Labels: labels, Add: 1})
}

// NextWake is that of [port.Machine].
func (d *Driver) NextWake() (time.Time, bool) { return d.engine.NextWake() }

// Busy is that of [port.Machine].
func (d *Driver) Busy() int { return d.engine.Busy() }

// Pending is that of [port.Machine].
func (d *Driver) Pending() []port.Work { return d.engine.Pending() }

// NotReady is why the operator cannot do its jobs, or empty if it can.
func (d *Driver) NotReady() string { return *d.notReady.Load() }

// Metrics holds the series of this life.
func (d *Driver) Metrics() prometheus.Collector { return &d.metrics }
