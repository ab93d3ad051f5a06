package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	chartcommon "helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/davit-operator/davit/core/port"
)

// mostUnfinished bounds the failed revisions whose manifests are read to find what they left behind.
const mostUnfinished = 10

// operation is what tells an install from an upgrade.
type operation struct {
	name          string
	pending       common.Status
	before, after release.HookEvent
}

var (
	install = operation{"Install", common.StatusPendingInstall, release.HookPreInstall, release.HookPostInstall}
	upgrade = operation{"Upgrade", common.StatusPendingUpgrade, release.HookPreUpgrade, release.HookPostUpgrade}
)

// past is what a release's records say of the cluster.
type past struct {
	history []port.Revision
	// records are those that may have left objects, the newest first: the last that was deployed, and all after it.
	records []*release.Release
	// objects are theirs, in the same order.
	objects []*object
}

func (c *call) readPast(ctx context.Context) (p past, err error) {
	if p.history, err = c.records.list(ctx, c.Release); err != nil {
		return p, err
	}
	for _, revision := range slices.Backward(p.history) {
		if is(revision, common.StatusUninstalled) {
			break
		}
		settled := is(revision, common.StatusDeployed, common.StatusSuperseded)
		if !settled && len(p.records) >= mostUnfinished {
			continue
		}
		record, err := c.records.read(ctx, revision)
		if err != nil {
			return p, err
		}
		if record == nil {
			continue
		}
		if !slices.ContainsFunc(p.records, func(r *release.Release) bool { return r.Manifest == record.Manifest }) {
			objects, err := c.former(ctx, record.Manifest)
			if err != nil {
				return p, err
			}
			p.objects = append(p.objects, objects...)
		}
		if p.records = append(p.records, record); settled {
			break
		}
	}
	return p, nil
}

// deploy installs or upgrades. A pending last revision is one that was cut short, and the new one takes its place.
func (c *call) deploy(ctx context.Context) (reply port.Released, _ error) {
	if driver.ContainsSystemLabels(c.ReleaseLabels) {
		return reply, fmt.Errorf("a release may have none of the labels %s", strings.Join(driver.GetSystemLabels(), ", "))
	}
	chart, err := c.charts.take(c.Helm)
	if err != nil {
		return reply, err
	}
	past, err := c.readPast(ctx)
	if err != nil {
		return reply, err
	}
	earlier, replaces := past.history, false
	if n := len(earlier); n > 0 && pending(earlier[n-1]) {
		earlier, replaces = earlier[:n-1], true
	}
	op := upgrade
	if len(earlier) == 0 || is(earlier[len(earlier)-1], common.StatusUninstalling, common.StatusUninstalled) {
		op = install
	}
	record := c.newRecord(chart, past, op, replaces)
	out, objects, err := c.renderFor(ctx, chart, func(capabilities *chartcommon.Capabilities) setting {
		return setting{capabilities: capabilities, labels: c.ObjectLabels, functions: template.FuncMap{"lookup": c.lookup(ctx)},
			release: chartcommon.ReleaseOptions{Name: c.Release, Namespace: c.Namespace, Revision: record.Version, IsInstall: op == install, IsUpgrade: op == upgrade}}
	})
	if err != nil {
		return reply, err
	}
	record.Manifest, record.Hooks, record.Info.Notes = out.manifest, out.hooks, out.notes
	if err := c.makeRoom(ctx, earlier); err != nil {
		return reply, err
	}
	if err := c.records.write(ctx, record, !replaces); err != nil {
		return reply, err
	}
	err = withoutValues(c.Helm, c.carryOut(ctx, op, record, past, objects))
	if record.SetStatus(common.StatusDeployed, op.name+" complete"); err != nil {
		record.SetStatus(common.StatusFailed, fmt.Sprintf("%s %q failed: %v", op.name, c.Release, err))
	}
	if unstored := c.records.write(ctx, record, false); unstored != nil {
		return reply, cmp.Or(err, unstored)
	}
	reply.Revisions = []port.Revision{{Release: c.Release, Number: record.Version, Status: record.Info.Status.String(), Labels: record.Labels}}
	if err == nil {
		reply.Objects = c.projected(objects)
	}
	return reply, err
}

func (c *call) newRecord(chart *prepared, past past, op operation, replaces bool) *release.Release {
	now := c.options.Clock.Now()
	record := &release.Release{Name: c.Release, Namespace: c.Namespace, Version: 1, Chart: chart.Chart, Config: chart.supplied,
		Labels: map[string]string{}, ApplyMethod: string(release.ApplyMethodClientSideApply),
		Info: &release.Info{FirstDeployed: now, LastDeployed: now, Status: op.pending, Description: op.name + " underway"}}
	if n := len(past.history); n > 0 {
		if record.Version = past.history[n-1].Number; !replaces {
			record.Version++
		}
		maps.Copy(record.Labels, past.history[n-1].Labels)
		maps.DeleteFunc(record.Labels, func(key, _ string) bool { return strings.HasPrefix(key, "davit.dev/") })
	}
	maps.Copy(record.Labels, c.ReleaseLabels)
	if op == upgrade && len(past.records) > 0 {
		record.Info.FirstDeployed = past.records[0].Info.FirstDeployed
	}
	return record
}

// makeRoom deletes the oldest records, so that one more fits. The last that is deployed stays whatever the limit.
func (c *call) makeRoom(ctx context.Context, history []port.Revision) error {
	if c.options.HistoryMax <= 0 {
		return nil
	}
	excess := len(history) + 1 - c.options.HistoryMax
	// The last stays too until there is a later one, or a crash would begin the numbers again.
	for i, revision := range history[:max(0, len(history)-1)] {
		settled := func(r port.Revision) bool { return is(r, common.StatusDeployed, common.StatusSuperseded) }
		if excess <= 0 || settled(revision) && !slices.ContainsFunc(history[i+1:], settled) {
			continue
		}
		if err := c.records.remove(ctx, revision); err != nil {
			return err
		}
		excess--
	}
	return nil
}

// carryOut does all that lies between the pending record and the final one.
func (c *call) carryOut(ctx context.Context, op operation, record *release.Release, past past, objects []*object) error {
	if err := c.runHooks(ctx, record, op.before); err != nil {
		return err
	}
	if err := c.applyAll(ctx, objects, byIdentity(past.objects)); err != nil {
		return err
	}
	wanted := byIdentity(objects)
	if err := c.removeAll(ctx, slices.DeleteFunc(past.objects, func(o *object) bool { return wanted[o.identity()] != nil })); err != nil {
		return err
	}
	if err := c.runHooks(ctx, record, op.after); err != nil {
		return err
	}
	for _, old := range past.records {
		if old.Info.Status == common.StatusDeployed {
			old.Info.Status = common.StatusSuperseded
			return c.records.write(ctx, old, false)
		}
	}
	return nil
}
