package core_test

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/peer"
)

func asReloader(overrides ...func(*peer.Reloader)) func(*core.Config) {
	return func(c *core.Config) {
		c.Restart.Peers = peer.Settings{Reloader: peer.NewReloader(), StandIn: true}
		for _, override := range overrides {
			override(c.Restart.Peers.Reloader)
		}
	}
}

func reloaded(pairs ...string) *appsv1.Deployment {
	return deployment("web", "app", annotated(append(pairs, "reloader.stakater.com/auto", "true")...))
}

var _ = It("posts each change of data to Reloader's webhook, and does nothing else", func() {
	r := newRig(asReloader(func(s *peer.Reloader) { s.Webhook = true }))
	r.intercept = func(request port.Request) port.Reply {
		if post, ok := request.(port.Post); ok {
			Expect(post.Body).To(MatchJSON(`{"webhook":"update successful"}`))
			return port.Posted{ID: post.ID, Status: 500}
		}
		return nil
	}
	r.start(app("info"), reloaded())
	ignored := app("debug")
	ignored.Annotations = map[string]string{"reloader.stakater.com/ignore": "true"}
	for _, o := range []object{ignored, app("debug"), configMap("new")} {
		r.edit(o)
	}
	r.wait(time.Hour)
	Expect(r.requests()).To(ConsistOf("list configmaps", "watch configmaps", "list secrets", "watch secrets", "post "))
})

var _ = DescribeTable("a record from before RBAC allowed a key is still read",
	func(level string, restarts int) {
		r := newRig(asReloader())
		r.intercept = func(request port.Request) port.Reply {
			if call := request.Header(); call.Target.Name == "davit-digest-key" {
				return port.Answered{ID: call.ID, Failure: &port.Failure{Class: port.Refused, Denied: true}}
			}
			return nil
		}
		r.start(app("info"), reloaded())
		r.wait(time.Minute)
		r.settle()
		unkeyed := r.web().Annotations[recordKey]
		Expect(r.notes("DigestsNotKeyed")).To(HaveLen(1))

		r.intercept = nil
		r.store(app(level))
		r.crash(asReloader())
		r.wait(grace)
		r.settle()
		Expect(r.restarts()).To(Equal(restarts))
		Expect(r.web().Annotations[recordKey]).NotTo(Equal(unkeyed))
	},
	Entry("with no change", "info", 0),
	Entry("with a change", "debug", 1),
)

var _ = It("follows 500 configs that a pattern matches, and says so once", func() {
	objects := []object{app("info"), reloaded("configmap.reloader.stakater.com/reload", "c-.*")}
	for i := range 502 {
		objects = append(objects, configMap("c-"+strconv.Itoa(1000+i)))
	}
	r := newRig(asReloader()).start(objects...)
	Expect(r.notes("InvalidAnnotation")).To(ConsistOf(ContainSubstring("more than 500")))
	r.edit(configMap("c-1501", "k", "v"))
	r.wait(time.Hour)
	Expect(r.patches).To(BeEmpty())
	r.edit(configMap("c-1499", "k", "v"))
	expectPatchAfter(r, grace)
})
