package event_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/davit-operator/davit/core/internal/event"
	"github.com/davit-operator/davit/core/internal/outbox"
	"github.com/davit-operator/davit/core/port"
)

var _ = Describe("a recorder", func() {
	var (
		box      *outbox.Box
		recorder *event.Recorder
		object   port.Object
		note     port.Note
	)
	epoch := time.Unix(1000, 0)
	emit := func() *corev1.Event {
		recorder.Emit(epoch, object, note)
		return box.Drain()[0].(port.Create).Object.(*corev1.Event)
	}
	BeforeEach(func() {
		box = outbox.New("test")
		recorder = event.New(box)
		object = port.Object{Namespace: "shop", Name: "web", UID: "uid", Version: "7"}
		note = port.Note{Level: port.Info, Reason: "Restarted", Message: "app changed", Object: port.Ref{
			Resource: port.Resource{Group: "apps", Version: "v1", Kind: "Deployment"}, Namespace: "shop", Name: "web"}}
	})

	It("attaches the note to its object, under a name of its own", func() {
		first := emit()
		Expect(first.InvolvedObject).To(Equal(corev1.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: "web", UID: "uid"}))
		Expect([]string{first.Namespace, first.Type, first.Reason, first.Message}).To(Equal([]string{"shop", "Normal", "Restarted", "app changed"}))

		note.Level, note.Reason = port.Warning, "ConfigMissing"
		Expect(emit()).To(And(HaveField("Type", "Warning"), Not(HaveField("Name", first.Name))))
	})

	It("gives an Event that is to come once a name that any process would give it", func() {
		once := func(at time.Time, occasion string) port.Create {
			recorder.EmitOnce(at, object, note, occasion)
			return box.Drain()[0].(port.Create)
		}
		first := once(epoch, "a")
		object.Version = "8"
		second := once(epoch.Add(time.Hour), "a")
		Expect(second.Target).To(Equal(first.Target))
		Expect(once(epoch, "b").Target).NotTo(Equal(first.Target))

		recorder.Handle(epoch, port.Answered{ID: second.ID, Failure: &port.Failure{Class: port.Conflict}})
		Expect(recorder.Busy()).To(Equal(2))
	})

	It("cuts a long name and message to what the API accepts", func() {
		object.Name = strings.Repeat("a", 199) + "-" + strings.Repeat("b", 53)
		note.Message = "x" + strings.Repeat("é", 1000)
		e := emit()
		Expect(validation.IsDNS1123Subdomain(e.Name)).To(BeEmpty())
		Expect(e.Message).To(Equal("x" + strings.Repeat("é", 511)))
	})

	DescribeTable("repeats one Event until",
		func(answers []port.Class, dropped int) {
			recorder.Emit(epoch, object, note)
			now, names := epoch, map[string]bool{}
			for _, class := range answers {
				effects := box.Drain()
				Expect(effects).To(HaveLen(1))
				create := effects[0].(port.Create)
				names[create.Target.Name] = true
				answer := port.Answered{ID: create.ID}
				if class != "" {
					answer.Failure = &port.Failure{Class: class}
				}
				Expect(recorder.Handle(now, answer)).To(BeTrue())
				Expect(recorder.Handle(now, answer)).To(BeFalse())
				now, _ = recorder.NextWake()
				recorder.Tick(now)
			}
			Expect(names).To(HaveLen(1))
			Expect(recorder.Busy()).To(BeZero())
			Expect(box.Drain()).To(HaveLen(dropped))
		},
		Entry("it is written", []port.Class{port.Throttled, ""}, 0),
		Entry("an earlier attempt proves to have landed", []port.Class{port.Unknown, port.Conflict}, 0),
		Entry("it is refused", []port.Class{port.Refused}, 1),
		Entry("its namespace is gone", []port.Class{port.NotFound}, 1),
		Entry("eight attempts have failed", slices.Repeat([]port.Class{port.Unknown}, 8), 1),
	)

	It("holds no more than 20,000", func() {
		for range 20_000 {
			emit()
		}
		recorder.Emit(epoch, object, note)
		Expect(box.Drain()).To(ConsistOf(HaveField("Reason", "EventDropped")))
		Expect(recorder.Busy()).To(Equal(20_000))
	})
})
