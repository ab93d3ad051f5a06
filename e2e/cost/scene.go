//go:build linux

package main

import (
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/davit-operator/davit/e2e/internal/roles"
)

type program string

const (
	davit    program = "davit"
	reloader program = "Reloader"
	xing     program = "xing's controller"

	shellOperator program = "shell-operator"
	addonOperator program = "addon-operator"
)

// subject is one way to run a program. Whatever is not given here is at its default.
type subject struct {
	name    string
	program program
	args    []string
	// role is all that it may do. Without one it is an administrator.
	role []rbacv1.PolicyRule
}

const xingName = "kubernetes-deployment-restart-controller"

var (
	davitRun = &subject{name: "`davit run`", program: davit, args: []string{"run"}}
	// With the default limit, the limit and not the work would decide how long 10,000 records take.
	davitUnlimited = &subject{name: "`davit run`, no rate limit", program: davit,
		args: []string{"run", "--kube-api-qps=100000", "--kube-api-burst=100000"}}
	asReloader     = &subject{name: "`davit compat reloader`", program: davit, args: []string{"compat", "reloader"}}
	inReloaderRole = &subject{name: "`davit compat reloader` in its chart's role", program: davit,
		args: []string{"compat", "reloader"}, role: roles.Reloader()}
	asXing       = &subject{name: "`davit compat` for xing", program: davit, args: []string{"compat", xingName}}
	realReloader = &subject{name: string(reloader), program: reloader}
	realXing     = &subject{name: string(xing), program: xing}
)

// ballast is a number of configs that no workload reads.
type ballast struct {
	secret      bool
	count, size int
}

// scene is a cluster, what happens to it, and who is measured there.
type scene struct {
	name, title string
	// workloads are Deployments with a ConfigMap each. The first edits of those are edited once.
	workloads, edits int
	// unused configs are listed in this order within each namespace.
	unused []ballast
	// relist restarts the API server after the start, which forces a new list.
	relist   bool
	idle     time.Duration
	subjects []*subject
	// moduleOrder gives the order of each module, in a scene that has modules.
	moduleOrder func(i int) int
}

func (s *scene) hasModules() bool { return s.moduleOrder != nil }

var (
	fleet = &scene{
		name: "fleet", title: "1,000 workloads, 2,000 unused Secrets of 100 KB, 100 edits",
		workloads: 1000, edits: 100, unused: []ballast{{secret: true, count: 2000, size: 100_000}}, idle: 10 * time.Second,
		subjects: []*subject{davitRun, asReloader, inReloaderRole, realReloader, asXing, realXing},
	}
	// The small Secrets tempt a client to ask for large pages just before the large ones come.
	large = &scene{
		name: "large", title: "1,000 workloads, 1,000 small Secrets and 200 of 1 MB, 100 edits",
		workloads: 1000, edits: 100, unused: []ballast{{secret: true, count: 1000, size: 32}, {secret: true, count: 200, size: 1_000_000}},
		subjects: []*subject{davitRun, asReloader, realReloader},
	}
	field = &scene{
		name: "field", title: "9,000 configs of 24 KB, 15 in use, a forced new list, 15 edits",
		workloads: 15, edits: 15, unused: []ballast{{count: 4485, size: 24_000}, {secret: true, count: 4500, size: 24_000}}, relist: true,
		subjects: []*subject{davitRun},
	}
	tiny = &scene{
		name: "tiny", title: "9,000 configs of 32 bytes, 15 in use, a forced new list, 15 edits",
		workloads: 15, edits: 15, unused: []ballast{{count: 4485, size: 32}, {secret: true, count: 4500, size: 32}}, relist: true,
		subjects: []*subject{davitRun},
	}
	thousand = &scene{
		name: "1k", title: "1,000 workloads, 100 edits",
		workloads: 1000, edits: 100, subjects: []*subject{davitUnlimited},
	}
	tenThousand = &scene{
		name: "10k", title: "10,000 workloads, 1,000 edits",
		workloads: 10_000, edits: 1000, subjects: []*subject{davitUnlimited},
	}

	scenes = []*scene{fleet, large, field, tiny, thousand, tenThousand, hooks, modules, parallel}
)
