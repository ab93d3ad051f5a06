package statefulset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// mergeWindow is how long triggers are collected before a build.
const mergeWindow = 10 * time.Second

// restartRecord is the restart job's annotation. That job leaves a set with digests alone, so its record
// would go out of date, and restart the pods once more when the set is handed back.
const restartRecord = "davit.dev/restart-record"

// build is an object's first task. It takes the first step of the plan that is due.
func (m *Machine) build(o *object) {
	if !o.view.deleting {
		m.advance(o, m.planFor(o))
	}
	if !o.builder.inFlight {
		o.listing = nil
		m.wake(&o.reporter)
		for _, s := range o.surplus() {
			m.wake(&s.task)
		}
	}
}

func (m *Machine) advance(o *object, p *plan) {
	if p.obstacle != nil {
		m.judge(o, *p.obstacle)
		return
	}
	m.remark(o, p)
	due := p.due()
	if len(due) == 0 {
		v := p.verdict()
		if v.reason == reasonTurn && v.message != o.verdict.message {
			m.box.Notef(port.Info, reasonTurn, o.ref, "%s", v.message)
		}
		o.bursting = false
		m.judge(o, v)
		return
	}
	if m.merges(o, p) {
		return
	}
	if o.verdict.reason != reasonRefused || o.builder.problem == "" {
		m.judge(o, verdict{reason: reasonApplying, message: "its StatefulSets are being written"})
	}
	var all []string
	for _, s := range due {
		all = append(all, s.describe(p.version))
	}
	switch s := due[0]; {
	case m.rehearses(&o.builder, strings.Join(all, "; ")):
	case p.relist:
		m.listSecrets(o)
	case s.action == create:
		m.create(o, p, s)
	default:
		m.edit(&o.builder, p.shelf.setSource, s.name, func(set *unstructured.Unstructured) { m.rewrite(set, p, s) }, func() { m.built(o, p, s) })
	}
}

// windowStart is false if no window has ever been opened.
func (o *object) windowStart() (time.Time, bool) {
	if !o.stamp.IsZero() {
		return o.stamp, true
	}
	stored, err := time.Parse(time.RFC3339, o.view.status.LastReconcile)
	return stored, err == nil
}

// merges reports whether the build waits for more triggers, and opens a window if one is due.
func (m *Machine) merges(o *object, p *plan) bool {
	if m.settings.DryRun {
		return false
	}
	start, ever := o.windowStart()
	open := ever && !m.now.Before(start) && m.now.Before(start.Add(mergeWindow))
	again := ptr.Deref(o.view.mergeBursts, m.settings.MergeBursts) && p.begins && !o.bursting
	switch {
	case open:
	case !ever || again:
		start = m.now.Truncate(time.Second)
		o.stamp = start
	default:
		o.bursting = o.bursting && p.begins
		return false
	}
	end := start.Add(mergeWindow)
	const message = "triggers are being merged, for 10s from status.lastReconcile"
	if o.bursting = true; o.verdict.reason != reasonMerging {
		m.box.Add(port.Note{Level: port.Info, Reason: reasonMerging, Object: o.ref, Until: end, Message: "collects triggers for " + end.Sub(m.now).Round(time.Millisecond).String()})
	}
	m.judge(o, verdict{reason: reasonMerging, message: message})
	m.wakeAt(&o.builder, end, message)
	return true
}

// remark reports what looks like a mistake, but stops no build.
func (m *Machine) remark(o *object, p *plan) {
	unknown := sorted(o.view.spec.ActivePassiveProbes)
	for c := range containers(&o.view.spec.Template.Spec.Template.Spec) {
		unknown = slices.DeleteFunc(unknown, func(name string) bool { return name == c.Name })
	}
	if len(unknown) > 0 {
		m.complain(o, reasonNoContainer, port.Warning, reasonNoContainer, "spec.activePassiveProbes names "+summary(unknown, ", ")+
			", but the template has no such container; correct the name, or no pod becomes active unless a webhook adds that container")
	}
	for _, s := range p.steps {
		if s.live != nil && s.live.claims != s.draft.claims {
			m.complain(o, reasonClaims, port.Info, reasonClaims, "the volumeClaimTemplates differ from those of "+s.name+
				", which cannot be changed; only a StatefulSet that is created from now on gets them")
			return
		}
	}
	delete(o.said, reasonClaims)
}

// create first makes sure of the owner. A set whose owner has gone would start pods, and then be collected.
func (m *Machine) create(o *object, p *plan, s *step) {
	if !m.confirmed(&o.builder, p.shelf.objectSource, o.Name) {
		return
	}
	set := p.recipe.render(s.zone)
	set.APIVersion, set.Kind, set.Namespace = statefulSets.APIVersion(), statefulSets.Kind, o.Namespace
	set.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: quarks.APIVersion, Kind: quarks.Kind, Name: o.Name, UID: o.UID, Controller: ptr.To(true), BlockOwnerDeletion: ptr.To(true),
	}}
	set.Annotations = s.annotated(set.Annotations, p.version)
	set.Annotations[quarks.AnnotationState], set.Annotations[quarks.AnnotationStartTime] = string(quarks.CanaryUpscale), quarks.StartTime(m.now)
	sets := p.shelf.setSource
	m.write(&o.builder, sets, port.Create{Call: m.box.Call(sets.ref(s.name), projectSet), Object: set}, func(port.Object) { m.built(o, p, s) })
}

// annotated adds what davit keeps for itself.
func (s *step) annotated(annotations map[string]string, version int64) map[string]string {
	out := merged(annotations, []string{quarks.AnnotationConfigs}, map[string]string{quarks.AnnotationBuild: s.record.encode()})
	if s.digests != nil {
		out[quarks.AnnotationConfigs] = s.digests.encode()
		delete(out, restartRecord)
	}
	if s.live == nil || version > s.live.version {
		out[quarks.AnnotationVersion] = strconv.FormatInt(version, 10)
	}
	return out
}

// rewrite takes a step on a live set. Unless the pod template changes, the rollout stays where it is.
func (m *Machine) rewrite(set *unstructured.Unstructured, p *plan, s *step) {
	live := s.live
	spec, _ := set.Object["spec"].(fields)
	if live.record == nil {
		s.deferred = p.deferred(s, spec)
	}
	if s.action == annotate {
		set.SetAnnotations(s.annotated(live.annotations, p.version))
		return
	}
	wanted, old := p.recipe.render(s.zone), ptr.Deref(live.record, record{})
	annotations := s.annotated(merged(live.annotations, old.Annotations, wanted.Annotations), p.version)
	partition := live.partition
	if s.rolls {
		pod := &wanted.Spec.Template
		pod.Labels = merged(live.podLabels, old.PodLabels, pod.Labels)
		pod.Annotations = merged(live.podAnnotations, old.PodAnnotations, pod.Annotations)
		if len(s.changed) > 0 {
			pod.Annotations[quarks.AnnotationConfigTrigger] = s.digests.trigger(pod.Annotations[quarks.AnnotationConfigTrigger])
		}
		spec["template"], partition = untyped(pod), quarks.FirstPartition(*wanted.Spec.Replicas, live.existing)
		annotations[quarks.AnnotationState], annotations[quarks.AnnotationStartTime] = string(quarks.Pending), quarks.StartTime(m.now)
	}
	wanted.Spec.UpdateStrategy.RollingUpdate.Partition = &partition
	for name, value := range mutableFields(wanted) {
		if name == "ordinals" && s.record.Unnumbered != nil {
			continue
		}
		if spec[name] = value; value == nil {
			delete(spec, name)
		}
	}
	set.SetLabels(merged(live.labels, old.Labels, wanted.Labels))
	set.SetAnnotations(annotations)
}

// deferred names what quarks-statefulset had dropped from a set, and an adoption does not apply.
func (p *plan) deferred(s *step, live fields) (names []string) {
	if s.record.Unnumbered != nil {
		names = append(names, "ordinals (until ordinals.start is edited)")
	}
	if legacy := p.recipe.renderLegacy(s.zone); s.record.Kept != "" && s.record.Kept != essence(legacy, nil) {
		names = append(names, "the pod's fields from after Kubernetes 1.20 (until the pod template changes)")
	}
	wanted := mutableFields(p.recipe.render(s.zone))
	for _, name := range []string{"minReadySeconds", "persistentVolumeClaimRetentionPolicy"} {
		if s.action == annotate && fingerprint(bare(wanted[name], name, nil)) != fingerprint(bare(runtime.DeepCopyJSONValue(live[name]), name, nil)) {
			names = append(names, name+" (until its next update)")
		}
	}
	return names
}

func (m *Machine) built(o *object, p *plan, s *step) {
	if o.bursting = false; len(s.deferred) > 0 {
		m.announce(&o.subject, port.Warning, reasonDeferred, "so that no pod restarts, %s goes without these parts of the template: %s", s.name, strings.Join(s.deferred, "; "))
	}
	switch {
	case s.action == create:
		m.box.Measure(m.metrics.writes, 1, "create")
		m.announce(&o.subject, port.Info, reasonCreated, "created %s at version %d", s.name, p.version)
	case s.action == update:
		m.box.Measure(m.metrics.writes, 1, "update")
		m.announce(&o.subject, port.Info, reasonUpdated, "updated %s to version %d, %s", s.name, p.version, s.cause())
	case s.live.record == nil:
		m.box.Measure(m.metrics.writes, 1, "adopt")
		m.announce(&o.subject, port.Info, reasonAdopted, "adopted %s at version %d; its pods stay", s.name, cmp.Or(p.version, s.live.version))
	default:
		m.box.Notef(port.Debug, reasonUpdated, o.ref, "brought the annotations of %s up to date", s.name)
	}
}

func (m *Machine) buildFailed(o *object, f *port.Failure) {
	if f.Class == port.Refused {
		m.judge(o, *blocked(reasonRefused, "%s", f.Message))
	}
	o.listing = nil
	m.wake(&o.reporter)
}
