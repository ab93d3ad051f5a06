package judge

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/davit-operator/davit/sim/internal/kinds"
	"github.com/davit-operator/davit/sim/internal/model"
)

// CannotSave is the situation in which a module rightly fails for good, though its hooks and chart are sound.
const CannotSave = "hook cannot save its config values in a bad ConfigMap"

const (
	enabledResult = "MODULE_ENABLED_RESULT"
	renderAction  = "render"
)

// term is what one process has had to go by, up to a moment at which it was settled.
type term struct {
	*judge
	at   model.Moment
	life Life
	*folders
	calls    []Call
	contents []*configMap // from the one that it started with
	holds    map[*module]bool
	// began says that it has certainly read the first of them, and absent that there was none.
	began, absent bool
}

func (j *judge) termAt(at model.Moment) *term {
	t := &term{judge: j, at: at, life: j.Lives[j.lifeAt(at.Seq)], holds: map[*module]bool{}}
	s, start := t.life.Settings, t.life.Start.Seq
	if s.Modules == nil || s.DryRun {
		return nil
	}
	if t.folders = j.folders[s.Modules]; t.folders == nil {
		t.folders = readFolders(s.Modules)
		j.folders[s.Modules] = t.folders
	}
	t.calls = slices.DeleteFunc(slices.Clone(j.Calls), func(c Call) bool { return c.Seq < start || c.Seq > at.Seq })
	key := kinds.ConfigMap.Key(s.Namespace, s.Modules.ConfigMap)
	for _, object := range j.statesIn(key, start, at.Seq) {
		t.contents = append(t.contents, readConfigMap(object))
	}
	first := j.troubleAt(start + 1)
	t.began, t.absent = first == nil || len(j.changesIn(key, start, first.To.Seq)) == 0, j.objectAt(key, start) == nil
	return t
}

func (j *judge) checkModules() {
	all := j.releases()
	for _, name := range all.names {
		j.checkForeign(name, all, j.adoptable(name))
		j.checkRevisions(name, all.byName[name])
	}
	// Once for the process that has been through the steps, and once for a new one.
	j.checkDeployed(all, j.Renewed)
	end := model.Moment{Seq: forever - 1, Time: j.Renewed.Time}
	if len(j.Log) > 0 {
		end.Time = latest(end.Time, j.timeAt(forever))
	}
	j.checkDeployed(all, end)
}

func (j *judge) checkDeployed(all *releases, at model.Moment) {
	t := j.termAt(at)
	if t == nil || slices.ContainsFunc(j.Refusals, func(r Sent) bool { return r.Job == Modules && r.Seq > j.Healed.Seq }) {
		return
	}
	for _, m := range t.modules {
		saves := func(c Call) bool { return c.Module == m.name && c.Outputs["CONFIG_VALUES_JSON_PATCH_PATH"] != nil }
		if t.Stuck && t.contents[len(t.contents)-1].fits(&m.section) == never && slices.ContainsFunc(t.calls, saves) {
			t.exempt(CannotSave)
		}
		name := releaseName{t.life.Settings.Namespace, m.name}
		t.checkModule(m, name, all)
	}
	for _, name := range all.names {
		t.checkPurge(name, all.byName[name])
	}
}

// adoptable reports whether the operator has rendered a chart for that release, as it does only for an enabled module.
func (j *judge) adoptable(name releaseName) bool {
	return slices.ContainsFunc(j.Calls, func(c Call) bool {
		return c.Action == renderAction && c.Module == name.name && j.settingsAt(c.Seq).Namespace == name.namespace
	})
}

// inForce lists the contents of the ConfigMap that a section may go by: the last good one, and where that is not
// the newest, each that the process may have stopped at. It lists none if the process may never have had a good one.
func (t *term) inForce(s *section) []*configMap {
	good := func(c *configMap) bool { return c.fits(s) == must && c.fits(&t.global) == must }
	newest := t.contents[len(t.contents)-1]
	if good(newest) {
		return []*configMap{newest}
	}
	if !t.began || !t.absent && !good(t.contents[0]) {
		return nil
	}
	list := slices.DeleteFunc(slices.Clone(t.contents), func(c *configMap) bool { return c.fits(s) == never })
	if t.absent {
		list = append(list, &configMap{})
	}
	return list
}

// enabled says whether the module must be on. The flag of a ConfigMap counts even if its values are invalid.
func (t *term) enabled(m *module) need {
	contents := t.inForce(&section{})
	if len(contents) == 0 || len(t.life.Settings.Modules.Extenders) > 0 {
		return may
	}
	unflagged := never
	if len(m.flags) > 0 {
		unflagged = m.flags[len(m.flags)-1]
	}
	var verdict []byte
	for _, c := range t.calls {
		for _, text := range c.Outputs {
			if c.Module == "" && bytes.Contains(text, []byte(m.key+"Enabled")) {
				unflagged = may // A global hook has an opinion.
			}
		}
		if text := c.Outputs[enabledResult]; c.Module == m.name && text != nil {
			verdict = bytes.TrimSpace(text)
		}
	}
	var found []need
	for _, c := range contents {
		if flag, has := c.data[m.key+"Enabled"]; has {
			found = append(found, needIf(strings.TrimSpace(flag) == "true"))
		} else {
			found = append(found, unflagged)
		}
	}
	switch {
	case slices.Min(found) != slices.Max(found):
		return may
	case m.script && string(verdict) == "false" && found[0] == must:
		return never
	}
	return found[0]
}

// failing reports whether an operator that never settled has a reason of that module's, or with no name of a global hook's:
// its last call has failed, or it has programs, whose results may be refused.
func (t *term) failing(name string) bool {
	programs, failed := false, false
	for _, c := range t.calls {
		if c.Module == name {
			programs, failed = programs || c.Outputs != nil, c.Failed
		}
	}
	return t.Stuck && (programs || failed)
}

// hasRun reports whether the module has certainly got through a run since it was last enabled.
func (t *term) hasRun(m *module) bool {
	flipped := func(c *configMap) bool {
		return c.sound != never && c.data[m.key+"Enabled"] != t.contents[0].data[m.key+"Enabled"]
	}
	doubtful := func(c Call) bool {
		return c.Module == m.name && (c.Failed || c.Outputs != nil) || c.Module == "" && len(c.Outputs) > 0
	}
	return t.rendered(m) && !slices.ContainsFunc(t.contents, flipped) && !slices.ContainsFunc(t.calls, doubtful) &&
		!slices.ContainsFunc(t.troublesIn(t.life.Start.Seq, t.at.Seq), func(trouble Trouble) bool { return trouble.From.Seq > t.life.Start.Seq+1 })
}

func (t *term) rendered(m *module) bool {
	return slices.ContainsFunc(t.calls, func(c Call) bool { return c.Module == m.name && c.Action == renderAction })
}

// held reports whether the module may rightly be unable to run. Only its first run waits, for valid values and for other modules.
func (t *term) held(m *module) bool {
	if known, has := t.holds[m]; has {
		return known
	}
	awaited := func(other *module) bool {
		if m.dependsOn == nil {
			return other.order < m.order && t.enabled(other) != never && t.held(other)
		}
		return slices.Contains(m.dependsOn, any(other.name)) && (t.enabled(other) != must || t.held(other))
	}
	invalid := func(c *configMap) bool { return c.sound != never && c.fits(&m.section) != must }
	t.holds[m] = false
	t.holds[m] = t.failing(m.name) || t.Stuck && m.mayFail || t.enabled(m) != never && (len(t.inForce(&m.section)) == 0 ||
		!t.hasRun(m) && (t.newestMay(invalid) || slices.ContainsFunc(t.modules, awaited)))
	return t.holds[m]
}

// newestMay reports whether the newest well-formed content that the process has read may be such a one.
func (t *term) newestMay(such func(*configMap) bool) bool {
	return slices.ContainsFunc(t.inForce(&section{}), such)
}

// stalled reports whether no converge may have come to its end.
func (t *term) stalled() bool {
	return len(t.inForce(&t.global)) == 0 || t.failing("") || t.Stuck && len(t.calls) == 0 ||
		slices.ContainsFunc(t.modules, func(m *module) bool { return m.script && t.failing(m.name) })
}

func (t *term) checkModule(m *module, name releaseName, all *releases) {
	const expected = "exactly the enabled modules are deployed"
	r := all.byName[name]
	last, on := r.lastAt(t.at.Seq), t.enabled(m)
	maintained := t.newestMay(func(c *configMap) bool { return c.data[m.key+"Maintenance"] != "" })
	switch {
	case !m.chart:
	case last != nil && last.isPending() && on == must && !maintained && !t.midway && t.renders(m, last.Seq):
		t.report(NonePending, name.key(), t.at, "no release is left pending", "its revision %d is %s", last.Revision, last.Status)
	case t.stalled() || t.held(m) || on == may:
		t.exempt("module exempt: failing, held, or with no good ConfigMap")
	case on == never && last == nil:
		t.checkLeftovers(name, all, nil, t.at)
	case on == never:
		// One that it has not seen enabled is left to the purge.
		if last.Job == Modules && last.Seq > t.life.Start.Seq && t.rendered(m) && !r.meddled(t.life.Start.Seq, t.at.Seq) {
			t.report(ExactModules, name.key(), t.at, expected, "its module is disabled, and its revision %d is %s", last.Revision, last.Status)
		}
	case maintained || (t.Stuck || t.midway) && r.meddled(t.life.Start.Seq, t.at.Seq):
	case last == nil:
		t.report(ExactModules, name.key(), t.at, expected, "its module is enabled, and it does not exist")
	case last.isPending():
		t.report(NonePending, name.key(), t.at, "no release is left pending", "its revision %d is %s", last.Revision, last.Status)
	case last.Status != deployed:
		t.report(ExactModules, name.key(), t.at, expected, "its module is enabled, and its revision %d is %s", last.Revision, last.Status)
	case !r.meddled(max(t.life.Start.Seq, last.Seq-1), t.at.Seq):
		if t.checkValues(m, name, last); !t.Stuck {
			t.checkObjects(m, last, t.at, all.claimed)
			t.checkLeftovers(name, all, last, t.at)
		}
	}
}

// renders reports whether the module's chart has been rendered more than once since seq, so that the operator has had its chance to repair it.
func (t *term) renders(m *module, seq int) bool {
	n := 0
	for _, c := range t.calls {
		if c.Module == m.name && c.Action == renderAction && !c.Failed && c.Seq > max(seq, t.Healed.Seq) {
			n++
		}
	}
	return n > 1
}

// checkValues accepts older values in a record only if today's have been rendered, and have given the same manifest.
func (t *term) checkValues(m *module, name releaseName, last *recordWrite) {
	path := t.staleValue(m, last.Values)
	if path == "" {
		return
	}
	valuesOf := func(c Call) (values map[string]any) {
		if c.Module == m.name && c.Action == renderAction && c.Checksum == last.checksum() {
			_ = json.Unmarshal(c.Values, &values) // Others have none.
		}
		return values
	}
	today := slices.ContainsFunc(t.calls, func(c Call) bool { return valuesOf(c) != nil && t.staleValue(m, valuesOf(c)) == "" })
	honest := slices.ContainsFunc(t.Calls, func(c Call) bool {
		return valuesOf(c) != nil && (comparison{}).differs("", valuesOf(c), asJSON(last.Values)) == ""
	})
	if today && (honest || last.Job != Modules) {
		t.Reach("release kept, since its chart does not use what has changed")
		return
	}
	t.report(ExactModules, name.key(), t.at, "a release has today's values", "revision %d has another value at %s", last.Revision, path)
}

// asJSON gives the values with the types that decoding JSON gives.
func asJSON(values map[string]any) (plain map[string]any) {
	encoded, _ := json.Marshal(values) // They came from JSON.
	_ = json.Unmarshal(encoded, &plain)
	return plain
}

// staleValue gives a path at which the values are not those of the files, the ConfigMap and the hooks, or is empty.
func (t *term) staleValue(m *module, values map[string]any) string {
	var patched, newest []operation
	for i := range t.calls {
		c := &t.calls[i]
		patch := patchOf(c)
		if patched = append(patched, patch...); c.Module == m.name && len(patch) > 0 {
			if newest = nil; c.Action == "beforeHelm" || c.Action == "afterHelm" {
				newest = patch
			}
		}
	}
	values = asJSON(values)
	for _, s := range []*section{&t.global, &m.section} {
		path, compare := "", comparison{patched: patched, defaulted: s.defaulted}
		for _, c := range t.inForce(s) {
			if config, has := c.sections[s.key]; s.static == nil || has && config == nil {
				path = ""
			} else {
				path = compare.differs("/"+s.key, merged(s.static, config), values[s.key])
			}
			if path == "" {
				break
			}
		}
		if path != "" {
			return path
		}
	}
	return lacks(values, newest)
}

// checkPurge demands the end of a release that was a module's when the process started, and is no enabled one's.
func (t *term) checkPurge(name releaseName, r release) {
	s, last, newest := t.life.Settings, r.lastAt(t.at.Seq), t.contents[len(t.contents)-1]
	i := slices.IndexFunc(t.modules, func(m *module) bool { return m.name == name.name })
	if last == nil || !last.proves(s.Modules.ConfigMap) || name.namespace != s.Namespace || name.name == s.Modules.IgnoredRelease || last.Seq > t.life.Start.Seq ||
		len(t.modules) == 0 || i >= 0 && t.enabled(t.modules[i]) != never || t.Stuck || t.stalled() || newest.fits(&t.global) != must || newest.placeholder {
		return
	}
	// Unless a flag has switched it off, a module that has yet to run may be its successor.
	if (i < 0 || t.modules[i].script) && slices.ContainsFunc(t.modules, t.held) {
		return
	}
	t.report(ExactModules, name.key(), t.at, "exactly the enabled modules are deployed", "it belongs to no enabled module, and has not been purged")
}
