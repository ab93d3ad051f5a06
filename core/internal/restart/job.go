package restart

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/port"
)

const (
	instantiateAnnotation = "cronjob.kubernetes.io/instantiate"
	maxJobName            = 63
)

// blueprint is the Job that a restart of a Job or CronJob makes.
type blueprint struct {
	job    *batchv1.Job
	policy batchv1.ConcurrencyPolicy
}

func hasFinished(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue
	})
}

func whyNotReplaced(job *batchv1.Job) string {
	switch owner := metav1.GetControllerOfNoCopy(job); {
	case owner != nil:
		return "it belongs to " + strings.ToLower(owner.Kind) + "/" + owner.Name
	case hasFinished(job):
		return "it has finished"
	case ptr.Deref(job.Spec.Suspend, false):
		return "it is suspended"
	}
	return ""
}

func blueprintOf(object runtime.Object) *blueprint {
	switch o := object.(type) {
	case *batchv1.CronJob:
		template := o.Spec.JobTemplate.DeepCopy()
		job := &batchv1.Job{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: o.Namespace, Labels: template.Labels, Annotations: map[string]string{instantiateAnnotation: "manual"},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(o, batchv1.SchemeGroupVersion.WithKind(cronJobs.Kind))},
		}}
		maps.Copy(job.Annotations, template.Annotations)
		return &blueprint{job: job, policy: o.Spec.ConcurrencyPolicy}
	case *batchv1.Job:
		return &blueprint{job: freshCopy(o)}
	}
	return nil
}

// freshCopy has none of what the API server gave the Job.
func freshCopy(job *batchv1.Job) *batchv1.Job {
	o := job.DeepCopy()
	fresh := &batchv1.Job{Spec: o.Spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: o.Namespace, Labels: o.Labels, Annotations: o.Annotations, OwnerReferences: o.OwnerReferences,
	}}
	if ptr.Deref(o.Spec.ManualSelector, false) {
		return fresh
	}
	fresh.Spec.Selector = nil
	for _, label := range []string{"controller-uid", "job-name", batchv1.ControllerUidLabel, batchv1.JobNameLabel} {
		delete(fresh.Labels, label)
		delete(fresh.Spec.Template.Labels, label)
	}
	return fresh
}

// jobName is the same for each process that goes by the same record, so that a repeat collides.
// A CronJob's does not depend on what it reads, which may have changed by the time of the repeat.
func (m *Machine) jobName(w *workload) string {
	h := sha256.New()
	_, _ = fmt.Fprint(h, w.ref.Name, w.journal.Last.N, w.journal.Last.At)
	if w.view.method == byReplacement {
		for _, s := range w.slots {
			_, _ = fmt.Fprint(h, " ", s.live)
		}
	}
	if m.unrecorded(w) {
		// No other process will find this change, but one may have counted its own changes alike.
		_, _ = fmt.Fprint(h, m.epoch.UnixNano())
	}
	suffix := fmt.Sprintf("-%x", h.Sum(nil)[:5])
	if w.view.method == byReplacement {
		suffix = spareInfix + suffix[1:]
	}
	return strings.TrimRight(w.ref.Name[:min(len(w.ref.Name), maxJobName-len(suffix))], ".-") + suffix
}

func (m *Machine) startJob(now time.Time, w *workload) {
	name, policy := m.jobName(w), w.view.job.policy
	target := port.Ref{Resource: jobs, Namespace: w.ref.Namespace}
	exclusive := policy == batchv1.ForbidConcurrent || policy == batchv1.ReplaceConcurrent
	if !exclusive && w.taken != name {
		m.createJob(now, w, name)
		return
	}
	if w.survey == nil {
		m.box.Add(port.List{Call: m.call(&request{workload: w, purpose: toPrepare}, target, projectChild)})
		return
	}
	switch active, made := w.survey.children, m.lastUnrecorded(w, name); {
	case made != nil:
		m.jobFound(now, w, made)
	case w.taken == name: // By a Job that tells nothing, such as one of an earlier CronJob.
		w.journal.Last.N++
	case len(active) == 0:
		m.createJob(now, w, name)
	case policy == batchv1.ReplaceConcurrent && m.owesRecord(now, w):
		m.patch(&request{workload: w, purpose: toRecord}, m.recordPatch(w, nil))
	case policy == batchv1.ReplaceConcurrent:
		target.Name = active[0].name
		m.box.Add(port.Delete{Call: m.call(&request{workload: w, purpose: toClearJob}, target, nil), UID: active[0].uid, Version: active[0].version})
	default:
		problem := "job/" + active[0].name + " is running, and the concurrency policy is Forbid"
		if problem != w.pause.problem {
			m.announceOnce(now, port.Info, reasonAwaitingJob, w, active[0].name, m.staleReason(w)+"; the new Job waits, since "+problem)
		}
		w.pause.until, w.pause.problem = now.Add(w.backoff.Next(&port.Failure{})), problem
	}
}

func (m *Machine) createJob(now time.Time, w *workload, name string) {
	a, job := m.attempt(now, w), w.view.job.job.DeepCopy()
	a.job, job.Name = name, name
	m.markersFor(w, a).applyTo(&job.Spec.Template)
	job.Annotations = with(job.Annotations, recordAnnotation, m.recordFor(w, a).encode())
	if w.view.method == byReplacement {
		makeSpare(job, w.object)
	} else {
		a.reason += "; it runs as job/" + name
	}
	target := port.Ref{Resource: jobs, Namespace: job.Namespace, Name: name}
	m.box.Add(port.Create{Call: m.call(&request{workload: w, purpose: toCreateJob, subject: name}, target, nil), Object: job})
}

func (m *Machine) jobAnswered(now time.Time, r *request, f *port.Failure) {
	w := r.workload
	taken := f != nil && f.Taken
	switch {
	case r.purpose == toClearJob && f == nil:
		w.succeeded()
	case r.purpose == toClearJob, f != nil && !taken:
		m.failed(now, r, f)
	case len(w.attempts) == 0:
	case taken && w.view.method == byNewJob:
		w.attempts, w.taken = w.attempts[:len(w.attempts)-1], r.subject
	default:
		m.jobMade(now, w, r.subject, taken)
	}
}

// jobMade takes a Job that exists now. If its name was taken, an earlier attempt has made it, or an earlier process.
func (m *Machine) jobMade(now time.Time, w *workload, name string, taken bool) {
	last := &w.attempts[len(w.attempts)-1]
	a, when := last, span{last.after + 1, last.after + 1}
	if taken {
		w.attempts, w.journal = w.attempts[:len(w.attempts)-1], last.journal
		a = w.findAttempt(func(a attempt) bool { return a.job == name })
	}
	w.succeeded()
	m.landed(now, w, a, cover{}, when)
	m.readStatus(w, when)
	w.superseded = w.view.method == byReplacement
	m.review(now, w, cause{restarted: true})
	if w.superseded {
		m.replace(port.Ref{Resource: jobs, Namespace: w.ref.Namespace, Name: name}, w)
	}
}
