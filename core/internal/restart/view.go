package restart

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/port"
)

const (
	optInAnnotation   = "davit.dev/restart"
	recordAnnotation  = "davit.dev/restart-record"
	triggerAnnotation = "davit.dev/restart-trigger" // on the pod template
)

// view is the projection of a workload that has opted in.
type view struct {
	generation int64
	template   string // a digest
	trigger    string
	references []reference
	rawRecord  string
	pace
	method method
	policy
	// podSelector is set only where pods may have to be evicted.
	podSelector string
	problems    complaints

	reloader *reloaderView
	xing     *xingView
	// scheduler is the one to give back, if Wave has disabled scheduling.
	scheduler string
	job       *blueprint
}

// method is how a restart is made. Its values are those of a record's last.how.
type method string

const (
	byTemplate    method = ""
	byEviction    method = "eviction"
	byRestartAt   method = "restartAt"
	byNewJob      method = "job"
	byReplacement method = "replacement"
)

func (m method) makesJob() bool { return m == byNewJob || m == byReplacement }

// complaints are the faults in a workload's annotations, each with its fix.
// On their own they are the projection of a workload whose opt-in is malformed.
type complaints []string

// Projected implements [port.View].
func (*view) Projected() {}

// Projected implements [port.View].
func (complaints) Projected() {}

// projector reduces objects. It is immutable, since it works off the machine's loop.
type projector struct {
	*Settings
	kinds    []Kind
	selector labels.Selector // for Reloader's configs
}

func newProjector(s *Settings) *projector {
	p := &projector{Settings: s, kinds: s.kinds(), selector: labels.Everything()}
	if r := s.Peers.Reloader; r != nil {
		if parsed, err := labels.Parse(r.Selector); err == nil {
			p.selector = parsed
		}
	}
	return p
}

// workloads is the projection for a kind. A workload that has not opted in projects to nil.
func (p *projector) workloads(kind Kind) port.Projection {
	return func(object runtime.Object) port.View {
		if spare := projectSpare(object); spare != nil {
			return spare
		}
		s := subjectOf(kind, object)
		if s == nil || s.leftAlone != "" {
			return nil
		}
		v, optedIn := p.viewOf(s)
		if optedIn {
			return v
		}
		if len(v.problems) > 0 {
			return v.problems
		}
		return nil
	}
}

func (p *projector) viewOf(s *subject) (v *view, optedIn bool) {
	v = &view{}
	own := p.readOptIn(v, s)
	p.readReloader(v, s)
	p.readXing(v, s)
	if wave := p.readWave(v, s); !own && !wave && v.reloader == nil && v.xing == nil {
		return v, false
	}
	if s.broken != "" {
		return &view{problems: complaints{s.broken}}, false
	}
	v.generation, v.pace, v.rawRecord = s.meta.GetGeneration(), s.pace, s.annotations[recordAnnotation]
	v.method = s.method
	v.readPause(s)
	p.readPolicy(v, s)
	p.finishReferences(v, s, own)
	if v.method.makesJob() {
		v.job = blueprintOf(s.object)
		return v, true // A new template starts no pod.
	}
	encoded, _ := s.template.Marshal() // It fails on no input, and sorts map keys.
	digest := sha256.Sum256(encoded)
	v.template, v.trigger = hex.EncodeToString(digest[:8]), s.template.Annotations[triggerAnnotation]
	return v, true
}

func (p *projector) readOptIn(v *view, s *subject) bool {
	value := s.annotations[optInAnnotation]
	switch {
	case p.Peers.StandIn:
	case strings.EqualFold(value, "true"):
		return true
	case value != "" && !strings.EqualFold(value, "false"):
		v.complain(optInAnnotation, value, "it is neither true nor false", `write "true" to opt in`)
	}
	return false
}

// finishReferences adds what pods consume to what other tools and the policy count.
// Without davit's own opt-in, that matters only in that it must exist.
func (p *projector) finishReferences(v *view, s *subject, own bool) {
	if s.suspended {
		v.references = nil
		return
	}
	if own || len(v.references) > 0 || v.reloader.hasPatterns() {
		for _, r := range referencesOf(&s.template.Spec) {
			if own || r.required() && p.watches(r.config.kind) && !slices.Contains(v.references, r) {
				r.unread = r.unread || !own
				v.references = append(v.references, r)
			}
		}
	}
	for i := range v.references {
		if r := &v.references[i]; slices.Contains(v.ignored, r.config) {
			r.unread = true
		}
	}
	v.references = sortReferences(v.references)
}
