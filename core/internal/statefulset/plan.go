package statefulset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/internal/digest"
	"github.com/davit-operator/davit/internal/quarks"
)

// plan is what an object's StatefulSets need, as far as the cache shows. Making one changes nothing.
type plan struct {
	view   *objectView
	recipe recipe
	shelf  shelf
	signer *digest.Signer

	live []*setView // by zone; nil for an absent one
	lead *setView   // the one that was built last, or nil

	// obstacle, if it is set, says why nothing may be written.
	obstacle *verdict
	steps    []*step // by zone
	version  int64
	begins   bool // no zone has that version yet
	relist   bool // the versions of Secrets should be listed before the first write
}

// step is what one zone needs.
type step struct {
	zone     int
	name     string
	live     *setView
	draft    *draft
	action   action
	record   record
	digests  *digests
	changed  []string // configs
	rolls    bool     // the pod template is replaced
	deferred []string // the fields that an adoption leaves unapplied
	heldBy   string   // the zone that it waits for
}

type action uint8

const (
	leave action = iota
	// annotate writes only what davit keeps for itself, and the version of the zone's siblings.
	annotate
	update
	create
)

func (m *Machine) planFor(o *object) *plan {
	v := o.view
	p := &plan{view: v, recipe: recipe{name: o.Name, spec: &v.spec}, shelf: shelf{o.builder.scope, o.listing}, signer: m.key.signer}
	if v.invalid != "" {
		p.obstacle = blocked(reasonInvalid, "%s", v.invalid)
		return p
	}
	if p.obstacle = p.findSets(o); p.obstacle == nil {
		p.obstacle = m.findSteps(o, p, false)
	}
	if p.obstacle == nil && slices.ContainsFunc(p.steps, func(s *step) bool { return s.rolls || s.action == create }) {
		if p.obstacle = m.findSteps(o, p, true); p.obstacle == nil {
			p.obstacle = p.missingSecret()
		}
	}
	p.chooseVersion(o.greatestVersion())
	if ptr.Deref(v.inTurn, m.settings.RollInTurn) {
		p.takeTurns()
	}
	return p
}

func (m *Machine) findSteps(o *object, p *plan, startsPods bool) *verdict {
	p.steps = nil
	if problem := p.chooseSecrets(startsPods); problem != nil {
		return problem
	}
	drafts := o.draftsFor(p.recipe)
	if problem := cmp.Or(p.checkSelectors(drafts), m.missingKey(p.view)); problem != nil {
		return problem
	}
	for zone, d := range drafts {
		p.steps = append(p.steps, p.stepFor(zone, d))
	}
	return nil
}

func (m *Machine) missingKey(v *objectView) *verdict {
	switch {
	case !v.followsConfigs() || m.key.signer != nil:
		return nil
	case m.key.problem != "":
		return blocked(reasonNoKey, "updateOnConfigChange needs the digest key: %s", m.key.problem)
	}
	return &verdict{reason: reasonApplying, message: "the digest key is being read", undecided: true}
}

func (p *plan) findSets(o *object) *verdict {
	for _, name := range p.view.sets {
		s := p.shelf.sets[name]
		switch {
		case s == nil:
			p.live = append(p.live, nil)
			continue
		case s.view.deleting:
			return &verdict{reason: reasonApplying, message: "the StatefulSet " + name + " is being deleted, and is made anew once it has gone"}
		case s.view.owner.uid != o.UID:
			holder := cmp.Or(s.view.controller, "no controller")
			if s.view.owner.name == o.Name {
				holder = "an earlier " + holder
			}
			return blocked(reasonNameTaken, "a StatefulSet %s exists, and belongs to %s; delete it, or choose another name", name, holder)
		}
		p.live = append(p.live, s.view)
		if p.lead == nil || s.view.version > p.lead.version {
			p.lead = s.view
		}
	}
	return nil
}

func (p *plan) checkSelectors(drafts []*draft) *verdict {
	for zone, live := range p.live {
		if live == nil || maps.Equal(live.selector, drafts[zone].selector) {
			continue
		}
		name, is, wanted := p.view.sets[zone], live.selector[quarks.LabelZoneName], drafts[zone].selector[quarks.LabelZoneName]
		if is == wanted || is == "" || wanted == "" {
			return blocked(reasonZonesChanged, "the StatefulSet %s has another selector than this spec gives, and that cannot be changed; delete it to have it made anew", name)
		}
		return blocked(reasonZonesChanged, "spec.zones[%d] is %q, but the StatefulSet %s is in %q and cannot move; "+
			"restore the order, and add or remove zones only at the end", zone, wanted, name, is)
	}
	return nil
}

func (p *plan) stepFor(zone int, d *draft) *step {
	live := p.live[zone]
	s := &step{zone: zone, name: p.view.sets[zone], live: live, draft: d, record: d.record, action: create}
	if s.digests = p.digestsFor(d.references, live, p.lead); live == nil {
		return s
	}
	s.changed = s.digests.changedSince(live.digests)
	s.record.OwnedClaims = s.record.OwnedClaims || live.ownsClaims
	compare := s.compareWithRecord
	if live.record == nil {
		compare = func() (bool, bool) { return s.compareWithLegacy(p.recipe) }
	}
	differs, sameTemplate := compare()
	switch {
	case differs || len(s.changed) > 0:
		// Under OnDelete it has no partition, so the strategy that comes back would release its template to all pods.
		frozen := live.onDelete && (live.unfinished() || live.trailing())
		s.action, s.rolls = update, !sameTemplate || len(s.changed) > 0 || frozen
	case live.annotations[quarks.AnnotationBuild] != s.record.encode() || live.annotations[quarks.AnnotationConfigs] != s.digests.encode():
		s.action = annotate
	default:
		s.action = leave
	}
	if s.rolls {
		s.record.Kept = ""
	}
	return s
}

// compareWithRecord says whether the inputs have changed, and whether an update may leave the pod template as it is.
func (s *step) compareWithRecord() (differs, sameTemplate bool) {
	live, old, d := s.live, s.live.record, s.draft
	if s.record.Kept = old.Kept; ptr.Equal(old.Unnumbered, &d.firstOrdinal) {
		s.record.Unnumbered = old.Unnumbered
	}
	// What looks like an edit may be the server's or a policy's doing, which must not give a failed canary a new start.
	intact := live.unfinished() || live.spec == cmp.Or(old.Kept, d.spec) && s.holdsPodMetadata()
	return old.Build != d.Build, old.Template == d.Template && intact
}

// compareWithLegacy is the same for a set that has no record, and so must be compared itself.
func (s *step) compareWithLegacy(r recipe) (differs, sameTemplate bool) {
	live, d, legacy := s.live, s.draft, r.renderLegacy(s.zone)
	if live.spec != d.spec {
		s.record.Kept = live.spec
	}
	if live.firstOrdinal != d.firstOrdinal {
		s.record.Unnumbered = &d.firstOrdinal
	}
	sameTemplate = s.holdsPodMetadata() && (live.spec == d.spec || live.spec == essence(legacy, nil) || live.spec == essence(legacy, newerFields))
	// With REPLICAS in an equal template, another count is someone's own edit.
	scaled := live.replicas != d.replicas && !ptr.Deref(r.spec.InjectReplicasEnv, true)
	return !sameTemplate || scaled || !holds(live.labels, d.labels) || !holds(live.annotations, d.annotations), sameTemplate
}

func (s *step) holdsPodMetadata() bool {
	return holds(s.live.podLabels, s.draft.podLabels) && holds(s.live.podAnnotations, s.draft.podAnnotations)
}

// greatestVersion counts surplus sets, and those that have gone, so that no number is used twice.
func (o *object) greatestVersion() int64 {
	sc := o.builder.scope
	for name := range sc.owned[o.UID] {
		o.greatest = max(o.greatest, sc.sets[name].view.version)
	}
	return o.greatest
}

// chooseVersion raises the version unless a zone has the wanted build under the greatest one already, as after a crash half way.
func (p *plan) chooseVersion(greatest int64) {
	var updates, creates, begun bool
	for _, s := range p.steps {
		updates, creates = updates || s.action == update, creates || s.action == create
		if s.action <= annotate {
			p.version, begun = max(p.version, s.live.version), begun || s.live.version == greatest && greatest > 0
		}
	}
	if p.begins = (updates || creates) && !begun; p.begins {
		p.version = greatest + 1
	}
	for _, s := range p.steps {
		if s.action == leave && s.live.version < p.version {
			s.action = annotate
		}
	}
}

// takeTurns lets a new pod template disturb one zone at a time. Zones that are disturbed already come first, since it may be their cure.
func (p *plan) takeTurns() {
	first := func(match func(*step) bool) int {
		return slices.IndexFunc(p.steps, func(s *step) bool { return s.live != nil && match(s) })
	}
	turn := first(func(s *step) bool { return s.live.unfinished() })
	if turn < 0 {
		turn = first(func(s *step) bool { return s.live.trailing() })
	}
	if turn < 0 {
		turn = first(func(s *step) bool { return s.rolls })
	}
	for _, s := range p.steps {
		if s.rolls && s.zone != turn && !s.live.unfinished() {
			s.heldBy = p.steps[turn].name
		}
	}
}

// due lists the steps to take now, in order. Those that only annotate come last, so that a new version begins with a real change.
func (p *plan) due() (steps []*step) {
	for _, changes := range []bool{true, false} {
		for _, s := range p.steps {
			if s.action != leave && s.heldBy == "" && changes == (s.action > annotate) {
				steps = append(steps, s)
			}
		}
	}
	return steps
}

// verdict is the one for a plan with no step due.
func (p *plan) verdict() verdict {
	var held []string
	var turn string
	for _, s := range p.steps {
		if s.heldBy != "" {
			held, turn = append(held, s.name), s.heldBy
		}
	}
	if len(held) > 0 {
		return verdict{reason: reasonTurn, message: fmt.Sprintf("zones roll in turn, so the rollout of %s holds %s back", turn, summary(held, ", "))}
	}
	return verdict{reason: reasonApplied, message: "every StatefulSet is made from this spec"}
}

// describe says what the step does, after "would".
func (s *step) describe(version int64) string {
	switch {
	case s.action == create:
		return fmt.Sprintf("create %s at version %d", s.name, version)
	case s.action == update:
		return fmt.Sprintf("update %s to version %d, %s", s.name, version, s.cause())
	case s.live.record == nil:
		return fmt.Sprintf("adopt %s as it is", s.name)
	}
	return "bring the annotations of " + s.name + " up to date"
}

func (s *step) cause() string {
	switch {
	case len(s.changed) > 0:
		return "with a canary rollout since " + summary(s.changed, ", ") + " changed"
	case s.live.firstOrdinal != s.draft.firstOrdinal && s.record.Unnumbered == nil:
		return "which renumbers its pods"
	case s.rolls && s.live.record != nil && s.live.record.Template == s.draft.Template:
		return "with a canary rollout that restores its pod template"
	case s.rolls:
		return "with a canary rollout of its new pod template"
	case s.live.replicas != s.draft.replicas:
		return fmt.Sprintf("which scales it from %d to %d pods", s.live.replicas, s.draft.replicas)
	}
	return "which replaces no pod"
}
