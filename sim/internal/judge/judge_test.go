package judge_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/sim/internal/cluster/memory"
	"github.com/davit-operator/davit/sim/internal/judge"
	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
)

func TestJudge(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Judge")
}

var (
	app = kinds.Key{Kind: kinds.ConfigMap, Namespace: "default", Name: "app"}
	web = kinds.Key{Kind: kinds.Deployment, Namespace: "default", Name: "web"}
)

// stage is a cluster in which the spec itself plays the operator, well or badly.
type stage struct {
	now      model.Moment
	store    *memory.Store
	model    *model.Model
	logged   int
	run      judge.Run
	settings *judge.Settings
}

func (s *stage) Moment() model.Moment   { return s.now }
func (*stage) WakeAt(time.Time, func()) { Fail("pods are ready at once on this stage") }

func newStage() *stage {
	s := &stage{settings: &judge.Settings{Grace: 5 * time.Second, MaxDelay: 12 * time.Second, CompareVersions: true, Namespace: "default"}}
	s.store = memory.New(func() time.Time { return s.now.Time })
	s.model = model.New(s.store, s)
	labels := map[string]string{"app": "web"}
	s.write(model.User, s.store.Create(app, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "app"}, Data: map[string]string{"level": "a"}}))
	s.write(model.User, s.store.Create(web, &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{judge.OptInAnnotation: "true"}},
		Spec: appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web", EnvFrom: []corev1.EnvFromSource{
				{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "app"}}},
			}}}},
		}},
	}))
	s.run = judge.Run{History: &s.model.History, Lives: []judge.Life{{Start: s.next(), Settings: s.settings}}, Reach: func(string) {}}
	return s
}

func (s *stage) next() model.Moment {
	s.now.Seq++
	return s.now
}

func (s *stage) write(actor model.Actor, err error) {
	GinkgoHelper()
	for more := true; more; actor = model.Controller {
		Expect(err).NotTo(HaveOccurred())
		for ; s.logged < len(s.store.State().Log); s.logged++ {
			change := s.store.State().Log[s.logged]
			if s.model.Observe(change, s.next(), actor); actor == model.Operator {
				s.run.Writes = append(s.run.Writes, judge.Write{Moment: s.now, Key: change.Key, Settings: s.settings})
			}
		}
		more, err = s.model.Step()
	}
}

type move func(*stage)

func patch(actor model.Actor, key kinds.Key, body func(*stage) string) move {
	return func(s *stage) { s.write(actor, s.store.Patch(key, types.MergePatchType, []byte(body(s)), false)) }
}

func edit(value string) move {
	return patch(model.User, app, func(*stage) string { return `{"data":{"level":"` + value + `"}}` })
}

func roll(actor model.Actor, annotation string) move {
	return patch(actor, web, func(s *stage) string {
		return fmt.Sprintf(`{"spec":{"template":{"metadata":{"annotations":{%q:"%d"}}}}}`, annotation, s.now.Seq)
	})
}

func annotate(actor model.Actor, name, value string) move {
	return patch(actor, web, func(*stage) string { return fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, name, value) })
}

func wait(d time.Duration) move { return func(s *stage) { s.now.Time = s.now.Time.Add(d) } }

func during(blind bool, moves ...move) move {
	return func(s *stage) {
		from := s.next()
		for _, m := range moves {
			m(s)
		}
		s.run.Troubles = append(s.run.Troubles, judge.Trouble{From: from, To: s.next(), Blind: blind})
	}
}

var (
	restart = roll(model.Operator, judge.TriggerAnnotation)
	rollout = roll(model.User, "release")
	record  = annotate(model.Operator, judge.RecordAnnotation, "any")
	grace   = wait(5 * time.Second)
	four    = wait(4 * time.Second)
	remove  = func(s *stage) { s.write(model.User, s.store.Delete(app)) }
	settle  = func(s *stage) { s.run.Settled = s.next() }
)

var _ = DescribeTable("the first broken invariant",
	func(want judge.Invariant, moves ...move) {
		s := newStage()
		for _, m := range moves {
			m(s)
		}
		if s.run.Settled.Seq == 0 {
			settle(s)
		}
		s.run.Renewed = s.next()

		if violations := judge.Check(&s.run); want == "" {
			Expect(violations).To(BeEmpty())
		} else {
			Expect(violations).NotTo(BeEmpty())
			Expect(violations[0].Invariant).To(Equal(want))
		}
	},
	Entry("none, for a restart on the deadline", judge.Invariant(""), record, edit("b"), grace, restart),
	Entry("a nanosecond before it", judge.NotEarly, edit("b"), wait(5*time.Second-1), restart),
	Entry("a nanosecond after it", judge.NotLate, edit("b"), wait(5*time.Second+1), restart),
	Entry("early for the second edit", judge.NotEarly, edit("b"), four, edit("c"), four, restart),
	Entry("none, at the maximum delay", judge.Invariant(""), edit("b"), four, edit("c"), four, edit("d"), four, restart),
	Entry("past the maximum delay", judge.NotLate, edit("b"), four, edit("c"), four, edit("d"), grace, restart),
	Entry("none, for lateness in a trouble", judge.Invariant(""), during(false, edit("b"), wait(time.Hour), restart)),
	Entry("early even in a trouble", judge.NotEarly, during(true, edit("b"), four, restart)),
	Entry("no edit", judge.OwnCause, grace, restart),
	Entry("two restarts for one edit, even in a trouble", judge.OwnCause, during(true, edit("b"), grace, restart, grace, restart)),
	Entry("an undone edit", judge.NotNeedless, edit("b"), edit("a"), grace, restart),
	Entry("a covered edit", judge.NotNeedless, edit("b"), rollout, grace, restart),
	Entry("none, for doubt in a trouble", judge.Invariant(""), during(true, edit("b"), rollout), grace, restart),
	Entry("a missing config", judge.NotNeedless, move(remove), grace, restart),
	Entry("an edit missed in downtime", judge.NoStalePods, during(true, edit("b"), grace)),
	Entry("a rollout between an edit and its undo", judge.NoStalePods, during(false, edit("b"), rollout, edit("a"))),
	Entry("none, if all three were unseen", judge.Invariant(""), during(true, edit("b"), rollout, edit("a"))),
	Entry("none, if the record was lost too", judge.Invariant(""), record, during(true, edit("b"), annotate(model.User, judge.RecordAnnotation, ""))),
	Entry("a write after the opt-out", judge.OnlyOptedIn, annotate(model.User, judge.OptInAnnotation, "false"), record),
	Entry("a write to a config", judge.OnlyOptedIn, patch(model.Operator, app, func(*stage) string { return `{"metadata":{"labels":{"a":"b"}}}` })),
	Entry("a write after settling", judge.SettledIsIdle, move(settle), record),
)
