package module

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/davit-operator/davit/core/port"
)

// upgrade is the Helm step of one run.
type upgrade struct {
	*Machine
	mod         *module
	request     port.Helm
	maintenance bool
	last        port.Revision // zero if there is no release
	rendered    port.Released
	// why is the cause for a new revision, or empty.
	why string
}

// release makes a new revision only if the last one is not what the chart and the values give.
func (m *Machine) release(mod *module, wanted func() bool, done func(string)) {
	if !mod.HasChart {
		done("")
		return
	}
	if mod.Name == m.settings.IgnoredRelease {
		done("its release is the one that --helm-ignore-release names; rename the module, or drop that setting")
		return
	}
	if err := mod.values.CheckForHelm(); err != nil {
		done(oneLine(err))
		return
	}
	u, began := &upgrade{Machine: m, mod: mod, request: m.renderRequest(mod), maintenance: mod.entry.Maintenance}, m.now
	goesOn := func() bool { return wanted() && !u.frozen() }
	m.chain(goesOn, u.inspectLast, u.timed("template", u.render), u.timed("check-upgrade", m.chain(nil, u.compare, u.compareHooks, u.findAbsent)),
		u.clearWay, u.deploy)(func(problem string) {
		m.box.Measure(m.metrics.helmSeconds, m.now.Sub(began).Seconds(), mod.Name, m.hooks.Activation)
		switch {
		case problem != "" || !wanted():
		case u.maintenance || m.dryRun():
			mod.revision = u.last.Number
			m.unfollow(mod)
		default:
			mod.revision = u.last.Number
			m.follow(mod, u.rendered.Objects)
		}
		done(problem)
	})
}

// frozen reports whether the release has had its last upgrade before maintenance. Later revisions inherit
// its labels, and are people's own, whatever state they are in.
func (u *upgrade) frozen() bool {
	unfinished := u.uninstalled() || u.last.Status != deployed && u.last.Labels[freezeLabel] == strconv.Itoa(u.last.Number)
	return u.maintenance && u.last.Labels[maintenanceLabel] == "true" && !unfinished
}

func (u *upgrade) uninstalled() bool { return strings.HasPrefix(u.last.Status, "uninstall") }

func (u *upgrade) pending() bool { return strings.HasPrefix(u.last.Status, "pending") }

func (u *upgrade) timed(operation string, s step) step {
	return func(done func(string)) {
		began := u.now
		s(func(problem string) {
			u.measureOperation(operation, began)
			done(problem)
		})
	}
}

func (u *upgrade) measureOperation(operation string, began time.Time) {
	u.box.Measure(u.metrics.operationSeconds, u.now.Sub(began).Seconds(), u.mod.Name, u.hooks.Activation, operation)
}

func (u *upgrade) inspectLast(done func(string)) {
	u.inspect(u.mod.Name, func(found []port.Revision, problem string) {
		if len(found) > 0 {
			u.last = found[0]
		}
		done(problem)
	})
}

func (u *upgrade) render(done func(string)) {
	request := u.request
	request.Refresh, u.kindsChanged = u.kindsChanged, false
	u.helm(request, projectWanted, func(in port.Released) {
		u.rendered = in
		u.kindsChanged = u.kindsChanged || request.Refresh && in.Failure != nil
		done(problemOf(in.Failure))
	})
}

func (u *upgrade) compare(done func(string)) {
	switch labels := u.last.Labels; {
	case u.last.Release == "":
		u.why = "there was no release"
	case u.last.Status != deployed:
		u.why = fmt.Sprintf("revision %d was %s", u.last.Number, u.last.Status)
	case !isModules(u.last):
		u.why = "the release had no checksum"
	case (labels[maintenanceLabel] == "true") != u.maintenance && u.maintenance:
		u.why = "maintenance begins"
	case (labels[maintenanceLabel] == "true") != u.maintenance:
		u.why = "maintenance has ended"
	case labels[checksumLabel] != u.rendered.Checksum:
		u.why = "the manifest has changed"
	case u.mod.mending:
		u.why = "fields had drifted"
	}
	done("")
}

// compareHooks passes over hooks that differ at each render, since every run would upgrade for them.
// A release that another tool has made has no such checksum.
func (u *upgrade) compareHooks(done func(string)) {
	if had := u.last.Labels[hooksChecksumLabel]; u.why != "" || had == "" || had == hooksChecksum(u.rendered) {
		done("")
		return
	}
	u.helm(u.request, nil, func(in port.Released) {
		if in.Failure == nil && in.HooksChecksum == u.rendered.HooksChecksum {
			u.why = "the chart's Helm hooks have changed"
		}
		done(problemOf(in.Failure))
	})
}

// findAbsent asks only about the objects that no watch shows.
func (u *upgrade) findAbsent(done func(string)) {
	each(u.Machine, u.rendered.Objects, func(o port.Rendered, done func(string)) {
		if u.why != "" || u.shows(o.Ref) {
			done("")
			return
		}
		u.look(o.Ref, func(live *liveObject, failure *port.Failure) {
			if live == nil && failure == nil {
				u.why = o.Ref.String() + " was absent"
			}
			done(problemOf(failure))
		})
	})(done)
}

// clearWay finishes an uninstall that was cut short.
func (u *upgrade) clearWay(done func(string)) {
	if status := u.last.Status; u.uninstalled() && isModules(u.last) {
		u.last = port.Revision{}
		u.uninstall(u.mod.Name, "ReleaseRepaired", "it was "+status+", and is removed before it is installed again")(done)
		return
	}
	done("")
}

func (u *upgrade) deploy(done func(string)) {
	if u.why == "" || u.dryRun() {
		if u.why != "" {
			u.notef(port.Info, "WouldDeploy", "release %s: %s", u.mod.Name, u.why)
		}
		done("")
		return
	}
	if u.last.Release != "" && (!isModules(u.last) || !u.owns(u.last)) {
		u.notef(port.Warning, "ReleaseAdopted", "release %s was not this operator's, and is taken over by the module of that name", u.mod.Name)
	}
	request, began := u.request, u.now
	request.Action = port.Deploy
	request.ReleaseLabels = map[string]string{
		checksumLabel: u.rendered.Checksum, hooksChecksumLabel: hooksChecksum(u.rendered),
		maintenanceLabel: strconv.FormatBool(u.maintenance), ownerLabel: u.ownerName(),
	}
	if number := u.last.Number; u.maintenance {
		if !u.pending() {
			number++
		}
		request.ReleaseLabels[freezeLabel] = strconv.Itoa(number)
	}
	u.helm(request, projectWanted, func(in port.Released) {
		u.measureOperation("upgrade", began)
		switch {
		case in.Failure != nil:
			done(in.Failure.Message)
		case len(in.Revisions) == 0 || in.Revisions[0].Status != deployed:
			done("Helm has applied the chart, but could not record the revision as deployed")
		default:
			for _, warning := range in.Warnings {
				u.notef(port.Warning, "ObjectLeft", "release %s: %s; it is left in the cluster", u.mod.Name, warning)
			}
			if u.pending() {
				u.notef(port.Warning, "ReleaseRepaired", "release %s: revision %d was %s, and is replaced", u.mod.Name, u.last.Number, u.last.Status)
			}
			u.last, u.rendered.Objects, u.mod.mending = in.Revisions[0], in.Objects, false
			u.notef(port.Info, "ReleaseDeployed", "release %s, revision %d: %s", u.mod.Name, u.last.Number, u.why)
			done("")
		}
	})
}

// hooksChecksum is never empty, so that a chart's first hook is a change too.
func hooksChecksum(in port.Released) string { return cmp.Or(in.HooksChecksum, "none") }
