package world

import (
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/scenario"
)

// fault is a fault step that has requests left to hit. Skip and Times count down.
type fault struct {
	scenario.Fault
	until time.Time
	line  int
	hit   bool
}

func (f *fault) spent(now time.Time) bool {
	if f.For > 0 {
		return !now.Before(f.until)
	}
	return f.Times <= 0
}

func (f *fault) matches(request port.Request) bool {
	key := keyOf(request.Header().Target)
	return (f.Verb == "" || f.Verb == request.Verb()) && (f.Resource == nil || f.Resource == key.Kind) &&
		(f.Object.Kind == nil || f.Object == key) && (f.Error != scenario.LandsAfterCrash || isWrite(request))
}

// matchFault returns the oldest fault that hits the request, or the zero value.
func (w *world) matchFault(request port.Request) scenario.Fault {
	for len(w.faults) > 0 && w.faults[0].spent(w.now) {
		w.faults = w.faults[1:]
	}
	for _, f := range w.faults {
		if f.spent(w.now) || !f.matches(request) {
			continue
		}
		if f.Skip > 0 {
			f.Skip--
			continue
		}
		f.Times, f.hit = f.Times-1, true
		w.beginTrouble(false)
		w.reach("fault: " + describeEffect(scenario.Fault{Error: f.Error}))
		if w.options.Timeline {
			w.record(Entry{Kind: Fault, Object: subjectOf(request), Text: "the operator's " + request.Verb() + " meets " + describeEffect(f.Fault)})
		}
		return f.Fault
	}
	return scenario.Fault{}
}

// subjectOf names what a request is about. An Event's own name holds values that the server assigns.
func subjectOf(request port.Request) string {
	if create, ok := request.(port.Create); ok {
		if _, isEvent := create.Object.(*corev1.Event); isEvent {
			return kinds.Event.Plural
		}
	}
	return nameOf(request.Header().Target)
}

func describeEffect(f scenario.Fault) string {
	switch {
	case f.Error == "" && f.Delay == 0:
		return "delay"
	case f.Error == "":
		return "a delay of " + f.Delay.String()
	case f.Delay == 0:
		return string(f.Error)
	}
	return fmt.Sprintf("%s, with a delay of %s", f.Error, f.Delay)
}

func describeFault(f scenario.Fault) string {
	verb, target, extent := "requests", "", fmt.Sprintf("the next %d", f.Times)
	if f.Times == 1 {
		extent = "the next one"
	}
	if f.Verb != "" {
		verb = f.Verb + " requests"
	}
	if f.Resource != nil {
		target = " for " + f.Resource.Plural
	} else if f.Object.Kind != nil {
		target = " for " + f.Object.String()
	}
	if f.For > 0 {
		extent = "for " + f.For.String() + ", all"
	}
	if f.Skip > 0 {
		extent = fmt.Sprintf("after %d more, %s", f.Skip, extent)
	}
	return fmt.Sprintf("%s of the operator's %s%s will meet %s", extent, verb, target, describeEffect(f))
}

// injection is what a real API server would answer in that fault.
func injection(c *call) *cluster.Fault {
	answer := func(code int32, reason metav1.StatusReason, message string) *cluster.Fault {
		return &cluster.Fault{Status: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
	}
	switch c.fault.Error {
	case scenario.Conflict:
		return answer(http.StatusConflict, metav1.StatusReasonConflict, "the object has been modified")
	case scenario.Unavailable:
		return answer(http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable, "service unavailable")
	case scenario.Throttled:
		return answer(http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests, "too many requests")
	case scenario.Forbidden:
		resource := c.request.Header().Target.Resource
		return answer(http.StatusForbidden, metav1.StatusReasonForbidden,
			fmt.Sprintf("User %q cannot %s resource %q in API group %q", "davit", c.request.Verb(), resource.Plural, resource.Group))
	case scenario.LostResponse:
		lost := answer(http.StatusGatewayTimeout, metav1.StatusReasonTimeout, "the request timed out")
		lost.Applied = true
		return lost
	}
	return nil
}
