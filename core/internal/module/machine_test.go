package module_test

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/status"
)

const (
	everyMinute = `schedule: [{name: tick, crontab: "* * * * *"}]`
	pods        = `kubernetes: [{name: pods, kind: Pod, queue: pods}]`
)

var _ = Describe("The module machine", func() {
	var r *rig
	BeforeEach(func() { r = newRig() })

	It("goes on from the global hook that failed, and from a module's first", func() {
		r.hook(nil, "a", "beforeAll: 1")
		r.hook(nil, "b", "beforeAll: 2")
		web := r.module("web")
		r.hook(web, "a", "beforeHelm: 1")
		r.hook(web, "b", "beforeHelm: 2")
		r.failing = map[string]bool{"global/b": true}
		Expect(r.start().done()).To(Equal([]string{"global/a beforeAll", "global/b beforeAll"}))
		r.failing = map[string]bool{"web/b": true}
		r.wait(5 * time.Second)
		Expect(r.done()).To(Equal([]string{"global/b beforeAll", "web/a beforeHelm", "web/b beforeHelm"}))
		r.failing = nil
		r.wait(5 * time.Second)
		Expect(r.done()).To(Equal([]string{"web/a beforeHelm", "web/b beforeHelm", "deploy web"}))
		Expect(r.Busy()).To(BeZero())
	})

	It("holds only first runs behind a failing module, and runs afterAll again once they have caught up", func() {
		r.hook(nil, "all", "afterAll: 1")
		r.module("a")
		r.module("b")
		r.module("c")
		r.module("free", nil)
		r.failing["deploy a"] = true
		Expect(r.start().done()).To(Equal([]string{"deploy a", "deploy free", "global/all afterAll"}))
		Expect(r.Status(false).Converged).To(BeTrue())
		Expect(r.statusOf("c").Why).To(Equal("its first run waits for a, which is failing"))

		r.failing = map[string]bool{}
		r.wait(5 * time.Second)
		Expect(r.done()).To(Equal([]string{"deploy a", "deploy b", "deploy c", "global/all afterAll"}))

		r.failing["deploy a"] = true
		r.edit("global", "x: 1")
		r.wait(0)
		Expect(r.done()).To(ConsistOf("deploy a", "deploy b", "deploy c", "deploy free", "global/all afterAll"))
	})

	It("lets other work go on while the retry of a failing module hangs, but not that module's own hooks", func() {
		r.hook(r.module("a"), "own", everyMinute)
		r.hook(r.module("b"), "other", everyMinute)
		r.start()
		r.failing["deploy a"] = true
		r.edit("a", "x: 1")
		r.wait(0)
		r.done()
		r.leave(deploys("a"))
		r.wait(30 * time.Second)
		r.edit("b", "x: 1")
		r.wait(0)
		Expect(r.done()).To(Equal([]string{"b/other tick", "deploy b"}))

		r.failing, r.choose = nil, func([]port.Request) int { return 0 }
		r.wait(0)
		Expect(r.done()).To(Equal([]string{"deploy a", "a/own tick"}))
	})

	It("holds up for a failing enabled script only what is to be switched on after it", func() {
		r.module("a").Script = "enabled"
		r.module("b").Script = "enabled"
		r.module("c")
		r.module("d")
		r.module("e")
		r.data["bEnabled"], r.data["cEnabled"] = "false", "false"
		r.start().done()
		r.failing = map[string]bool{"a/enabled": true, "b/enabled": true}
		r.store(map[string]string{"global": "x: 1", "aEnabled": "true", "bEnabled": "true", "cEnabled": "true", "dEnabled": "true"})
		r.wait(0)
		Expect(r.done()).To(Equal([]string{"uninstall e", "deploy a", "deploy d"}))
		Expect(r.statusOf("c").Why).To(ContainSubstring("before the enabled script of b works"))
		r.failing = nil
		r.wait(5 * time.Second)
		Expect(r.done()).To(Equal([]string{"deploy b", "deploy c"}))
	})

	It("runs independent modules side by side, and deletes in the reverse order", func() {
		r.module("app", []string{"db"})
		r.module("db", nil)
		r.module("dns", nil)
		r.leave(deploys(""))
		r.start()
		Expect(r.pending).To(ConsistOf(HaveField("Release", "db"), HaveField("Release", "dns")))
		r.leave(deploys("dns"))
		r.wait(0)
		Expect(r.done()).To(Equal([]string{"deploy db", "deploy app"}))

		r.choose = func([]port.Request) int { return 0 }
		r.store(map[string]string{"dnsEnabled": "true"})
		r.wait(0)
		Expect(r.done()).To(Equal([]string{"deploy dns", "uninstall app", "uninstall db"}))
	})

	It("waits for a Synchronization in a named queue, and goes on as soon as that succeeds", func() {
		r.hook(r.module("web"), "watch", pods)
		r.failing["web/watch"] = true
		r.start().wait(time.Minute)
		Expect(r.statusOf("web")).To(And(HaveField("State", status.Failing), HaveField("Why", ContainSubstring("in the queue pods"))))
		Expect(r.releases).To(BeEmpty())
		r.failing = nil
		for r.done(); len(r.log) == 0; {
			r.wait(100 * time.Millisecond)
		}
		Expect(r.done()).To(Equal([]string{"web/watch pods", "deploy web"}))
	})

	It("can switch off a module whose Synchronization never succeeds", func() {
		r.hook(r.module("web"), "watch", pods)
		r.failing["web/watch"] = true
		r.start().edit("webEnabled", "false")
		r.wait(0)
		Expect(r.statusOf("web").State).To(Equal(status.Disabled))
		Expect(r.Busy()).To(BeZero())
	})

	It("slows down hooks that change the values at each run, and gets ready all the same", func() {
		n := 0
		r.hook(r.module("web"), "count", "afterHelm: 1").valuesPatch = func() string { n++; return add("/web/n", strconv.Itoa(n))() }
		r.start()
		Expect(n).To(Equal(4))
		Expect(r.Status(false).Converged).To(BeTrue())
		r.wait(5 * time.Second)
		Expect(n).To(Equal(5))
	})

	It("ends a converge although two such modules are never idle at once", func() {
		n := 0
		for _, name := range []string{"a", "b"} {
			r.hook(r.module(name, nil), "count", "afterHelm: 1").valuesPatch = func() string { n++; return add("/"+name+"/n", strconv.Itoa(n))() }
		}
		r.hook(nil, "all", "afterAll: 1")
		r.start().done()
		r.leave(deploys(""))
		r.wait(5 * time.Second)
		Expect(r.pending).To(HaveLen(2))
		r.edit("global", "x: 1")
		r.wait(0)
		Expect(r.done()).To(Equal([]string{"global/all afterAll"}))
	})

	It("keeps an edit that comes between the read and the write of a config patch", func() {
		r.hook(r.module("web"), "token", "beforeHelm: 1").configPatch = add("/web/token", `"t"`)
		r.leave(func(request port.Request) bool { return request.Verb() == "update" })
		r.start().edit("web", "a: 1")
		r.choose = func([]port.Request) int { return 0 }
		r.wait(0)
		Expect(r.data["web"]).To(Equal("a: 1\ntoken: t\n"))
		Expect(r.releases["web"].values).To(MatchJSON(`{"global":{},"web":{"a":1,"token":"t"}}`))
	})

	It("purges only what is provably its own", func() {
		r.module("web")
		r.settings.IgnoredRelease = "spared"
		for name, labels := range map[string]map[string]string{
			"old": {"moduleChecksum": "x"}, "spared": {"moduleChecksum": "x"}, "manual": nil,
			"theirs": {"moduleChecksum": "x", "davit.dev/owner": "another"},
		} {
			r.releases[name] = release{Revision: port.Revision{Release: name, Status: "deployed", Labels: labels}}
		}
		Expect(r.start().done()).To(Equal([]string{"deploy web", "uninstall old"}))
	})

	It("lets a Helm call finish after a stop, and begins nothing", func() {
		r.hook(r.module("a"), "after", "afterHelm: 1")
		r.module("b")
		r.leave(deploys("a"))
		r.start().step(port.Stop{})
		Expect(r.Finishing()).To(BeTrue())
		r.choose = func([]port.Request) int { return 0 }
		r.wait(time.Hour)
		Expect(r.done()).To(Equal([]string{"deploy a"}))
		Expect(r.Finishing()).To(BeFalse())
	})

	It("writes nothing and runs no hook in a dry run", func() {
		r.hook(r.module("web"), "h", "onStartup: 1, beforeHelm: 1, "+pods)
		r.releases["old"] = release{Revision: port.Revision{Release: "old", Labels: map[string]string{"moduleChecksum": "x"}}}
		r.settings.Hooks.DryRun = true
		Expect(r.start().done()).To(BeEmpty())
		Expect(r.notes).To(ContainElements(HaveField("Reason", "WouldDeploy"), HaveField("Reason", "WouldUninstall")))
		Expect(r.Busy()).To(BeZero())
	})
})
