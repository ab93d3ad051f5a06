package hook

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/patchfile"
)

const (
	maxUpdates = 4 // attempts, while they conflict
	deletePoll = time.Second
	maxPolls   = 20
)

// patching is how far a run has come with its patch file. A failed operation does not stop the later ones.
type patching struct {
	operations []patchfile.Operation // the first is under way
	done       int
	step       patchStep
	target     port.Ref
	attempts   int
	deleting   types.UID
	failures   []string
}

type patchStep uint8

const (
	writing patchStep = iota
	fetching
	updating
)

func (m *Machine) nextOperation(r *run) {
	if len(r.operations) == 0 {
		m.end(r)
		return
	}
	o := &r.operations[0]
	r.attempts, r.deleting = 0, ""
	m.box.Add(port.Resolve{Call: m.call(r, port.Ref{}, nil), APIVersion: o.APIVersion, Kind: o.Kind})
}

// endOperation takes its problem, or nothing.
func (m *Machine) endOperation(r *run, problem string) {
	if r.done++; problem != "" {
		r.failures = append(r.failures, fmt.Sprintf("operation %d (%s) of its patch file: %s", r.done, r.operations[0].Verb, problem))
	}
	r.operations = r.operations[1:]
	m.nextOperation(r)
}

func (m *Machine) patched(r *run, reply port.Reply) {
	o := &r.operations[0]
	switch in := reply.(type) {
	case port.Resolved:
		m.resolvedFor(r, o, in)
	case port.Answered:
		switch r.step {
		case writing:
			m.written(r, o, in.Failure)
		case fetching:
			m.fetched(r, o, in)
		case updating:
			m.updated(r, o, in.Failure)
		}
	}
}

func (m *Machine) resolvedFor(r *run, o *patchfile.Operation, in port.Resolved) {
	r.target, r.step = port.Ref{Resource: in.Resource, Namespace: o.Namespace, Name: o.Name}, writing
	switch {
	case in.Failure != nil:
		m.endOperation(r, in.Failure.Message)
	case in.Namespaced && o.Namespace == "":
		m.misaddressed(r, o, in.Resource.Plural+" are in a namespace, and it names none; add the key namespace")
	case !in.Namespaced && o.Namespace != "":
		m.misaddressed(r, o, in.Resource.Plural+" are in no namespace, and it names one; remove the key namespace")
	default:
		m.write(r, o)
	}
}

// misaddressed takes an operation for which the API server would find no object. For some, that is success.
func (m *Machine) misaddressed(r *run, o *patchfile.Operation, problem string) {
	if o.IgnoreMissing || deletes(o) {
		m.box.Notef(port.Warning, "OperationSkipped", port.Ref{}, "%s: its %s finds nothing: %s", r.hook.Name, o.Verb, problem)
		problem = ""
	}
	m.endOperation(r, problem)
}

func deletes(o *patchfile.Operation) bool {
	return o.Object == nil && o.Patch == nil && o.Filter == nil
}

func (m *Machine) write(r *run, o *patchfile.Operation) {
	dependents := map[patchfile.Verb]metav1.DeletionPropagation{
		patchfile.Delete:             metav1.DeletePropagationForeground,
		patchfile.DeleteInBackground: metav1.DeletePropagationBackground,
		patchfile.DeleteNonCascading: metav1.DeletePropagationOrphan,
	}[o.Verb]
	switch {
	case o.Verb == patchfile.JQPatch:
		m.fetch(r)
	case o.Object != nil:
		m.box.Add(port.Create{Call: m.call(r, r.target, nil), Object: &unstructured.Unstructured{Object: o.Object}})
	case dependents != "":
		m.box.Add(port.Delete{Call: m.call(r, r.target, nil), Dependents: dependents})
	default:
		m.box.Add(port.Patch{Call: m.call(r, r.target, nil), Body: o.Patch, Operations: o.Verb == patchfile.JSONPatch, Subresource: o.Subresource})
	}
}

func (m *Machine) written(r *run, o *patchfile.Operation, f *port.Failure) {
	taken := f != nil && f.Taken
	switch {
	case f == nil && o.Verb == patchfile.Delete:
		m.pauses.Set(r, m.now.Add(deletePoll))
	case taken && o.Verb == patchfile.CreateOrUpdate:
		m.fetch(r)
	case f == nil, taken && o.Verb == patchfile.CreateIfNotExists, retry.Is(f, port.NotFound) && (deletes(o) || o.IgnoreMissing):
		m.endOperation(r, "")
	default:
		m.endOperation(r, f.Message)
	}
}

func (m *Machine) fetch(r *run) {
	r.step = fetching
	r.attempts++
	m.box.Add(port.Get{Call: m.call(r, r.target, rewriter(r.operations[0]).project)})
}

func (m *Machine) fetched(r *run, o *patchfile.Operation, in port.Answered) {
	next, _ := in.Object.View.(rewritten)
	switch f := in.Failure; {
	case retry.Is(f, port.NotFound) && (o.Verb == patchfile.Delete || o.IgnoreMissing):
		m.endOperation(r, "")
	case f != nil:
		m.endOperation(r, f.Message)
	case o.Verb == patchfile.Delete:
		m.awaitDeletion(r, in.Object.UID)
	case next.object == nil:
		m.endOperation(r, next.problem)
	default:
		r.step = updating
		m.box.Add(port.Update{Call: m.call(r, r.target, nil), Object: next.object, Subresource: o.Subresource})
	}
}

func (m *Machine) awaitDeletion(r *run, uid types.UID) {
	switch {
	case r.deleting != "" && uid != r.deleting: // Something has made it anew.
		m.endOperation(r, "")
	case r.attempts >= maxPolls:
		m.endOperation(r, fmt.Sprintf("%s is still there after %s; look at its finalizers, or use DeleteInBackground", r.target, maxPolls*deletePoll))
	default:
		r.deleting = uid
		m.pauses.Set(r, m.now.Add(deletePoll))
	}
}

func (m *Machine) updated(r *run, o *patchfile.Operation, f *port.Failure) {
	switch {
	case f == nil, retry.Is(f, port.NotFound) && o.IgnoreMissing:
		m.endOperation(r, "")
	case retry.Is(f, port.Conflict) && r.attempts < maxUpdates:
		pauses := [...]time.Duration{10 * time.Millisecond, 50 * time.Millisecond, 250 * time.Millisecond}
		m.pauses.Set(r, m.now.Add(pauses[r.attempts-1]))
	default:
		m.endOperation(r, f.Message)
	}
}
