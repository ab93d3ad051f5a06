package restart

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
)

// A Job's template cannot change, so it is deleted and created again. Between the two, a suspended
// spare holds it. Whoever finds a spare finishes the replacement, from what the cluster then shows.

const (
	spareAnnotation = "davit.dev/replaces" // "name/uid"
	spareInfix      = "-davit-"
)

// spare is the projection of a spare Job.
type spare struct {
	successor *batchv1.Job
	replaces  types.UID
}

// Projected implements [port.View].
func (*spare) Projected() {}

func makeSpare(job *batchv1.Job, old port.Object) {
	job.Annotations = with(job.Annotations, spareAnnotation, old.Name+"/"+string(old.UID))
	job.Spec.Suspend = ptr.To(true)
}

func projectSpare(object runtime.Object) port.View {
	job, ok := object.(*batchv1.Job)
	if !ok || !ptr.Deref(job.Spec.Suspend, false) || !strings.Contains(job.Name, spareInfix) || job.DeletionTimestamp != nil {
		return nil
	}
	name, uid, ok := strings.Cut(job.Annotations[spareAnnotation], "/")
	if !ok || name == "" || name == job.Name {
		return nil
	}
	successor := freshCopy(job)
	successor.Name, successor.Spec.Suspend = name, ptr.To(false)
	delete(successor.Annotations, spareAnnotation)
	return &spare{successor: successor, replaces: types.UID(uid)}
}

// keptJob is the projection of one that has finished, or is otherwise to be left alone, while its spare waited.
type keptJob struct{}

// Projected implements [port.View].
func (keptJob) Projected() {}

func projectStep(object runtime.Object) port.View {
	found := projectSpare(object)
	if job, ok := object.(*batchv1.Job); ok && found == nil && whyNotReplaced(job) != "" && job.DeletionTimestamp == nil {
		return keptJob{}
	}
	return found
}

// replacement is a chain of requests. After any failure it begins again.
type replacement struct {
	ref  port.Ref // of the spare
	uid  types.UID
	step replacementStep
	old  *workload // if this process has made the spare
	*spare
	version string // of the Job, when it was found fit to be deleted
	backoff retry.Backoff
}

type replacementStep uint8

const (
	readSpare replacementStep = iota
	readJob
	deleteJob
	createJob
	deleteSpare
)

// replace sees to it that the spare's replacement is finished.
func (m *Machine) replace(ref port.Ref, old *workload) {
	if m.replacements[ref] == nil && !m.settings.DryRun && !m.stopped {
		r := &replacement{ref: ref, old: old}
		m.replacements[ref] = r
		m.replacementTimers.Set(r, m.now)
	}
}

func (m *Machine) takeStep(r *replacement, step replacementStep) {
	r.step = step
	target := r.ref
	if step != readSpare && step != deleteSpare {
		target.Name = r.successor.Name
	}
	call := m.box.Call(target, projectStep)
	m.replacing[call.ID] = r
	switch step {
	case readSpare, readJob:
		m.box.Add(port.Get{Call: call})
	case deleteJob:
		m.box.Add(port.Delete{Call: call, UID: r.replaces, Version: r.version})
	case createJob:
		m.box.Add(port.Create{Call: call, Object: r.successor})
	case deleteSpare:
		m.box.Add(port.Delete{Call: call, UID: r.uid})
	}
}

func (m *Machine) stepAnswered(now time.Time, r *replacement, in port.Answered) {
	f := in.Failure
	gone := f != nil && f.Class == port.NotFound && r.step != createJob
	found, _ := in.Object.View.(*spare)
	switch {
	case m.stopped && (r.step != deleteJob || f != nil): // The next process finds the spare.
		delete(m.replacements, r.ref)
	case f != nil && !gone:
		delay := r.backoff.Next(f)
		m.replacementTimers.Set(r, now.Add(delay))
		note := port.Note{Level: port.Warning, Reason: reasonWriteFailed, Object: r.ref,
			Message: "holds a Job that is being replaced: " + f.Message + "; trying again in " + delay.String()}
		if r.step == deleteJob && f.Class == port.Conflict {
			note.Level, note.Reason, note.Message = port.Debug, reasonConflict, "holds a Job that changed under the delete; deciding again on its new version"
		}
		m.note(nil, note)
	case r.step == deleteSpare, r.step == readSpare && found == nil:
		if delete(m.replacements, r.ref); r.old != nil && r.spare == nil {
			r.old.superseded = false // Someone has taken its spare away.
		}
	case r.step == readSpare:
		r.spare, r.uid = found, in.Object.UID
		m.takeStep(r, readJob)
	case r.step == readJob && !gone && in.Object.UID == r.replaces && in.Object.View != (keptJob{}):
		r.version = in.Object.Version
		m.takeStep(r, deleteJob)
	case r.step == deleteJob, r.step == readJob && gone:
		m.takeStep(r, createJob)
	default:
		if sc := m.scopeOf(r.ref.Namespace); sc != nil {
			m.peekAround(r.ref.Namespace)
		}
		m.takeStep(r, deleteSpare)
	}
}
