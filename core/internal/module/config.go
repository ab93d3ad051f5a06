package module

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/internal/feed"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/values"
)

// placeholderAnnotation marks a ConfigMap that davit has made only to save a hook's patch.
// Until someone gives it a flag, it is no evidence that modules are meant to be off.
const placeholderAnnotation = "davit.dev/placeholder"

const badConfigPeriod = 5 * time.Second

// configMap is what is known of the one with the values.
type configMap struct {
	stream          *stream // nil while it is written
	listed, missing bool
	// content is the newest that is well formed. It stays when the ConfigMap is deleted.
	content
	malformed string
	// unapplied says that sections are touched.
	unapplied bool
	saves     []*saving // the first is under way
	countAt   time.Time // zero unless it is malformed or invalid
}

type content struct {
	data        map[string]string
	parsed      *values.ConfigMap
	placeholder bool
}

// seenConfig is one version of the ConfigMap.
type seenConfig struct {
	content
	problem string
	object  *unstructured.Unstructured
}

// Projected implements [port.View].
func (*seenConfig) Projected() {}

func projectConfig(object runtime.Object) port.View {
	o, ok := object.(*unstructured.Unstructured)
	if !ok {
		return nil
	}
	seen := &seenConfig{object: o.DeepCopy()}
	seen.data, _, _ = unstructured.NestedStringMap(o.Object, "data") // The server holds nothing else there.
	_, seen.placeholder = o.GetAnnotations()[placeholderAnnotation]
	var err error
	if seen.parsed, err = values.ParseConfigMap(seen.data); err != nil {
		seen.problem = oneLine(err)
	}
	return seen
}

func (m *Machine) configRef() port.Ref {
	return port.Ref{Resource: port.Resource{Version: "v1", Plural: "configmaps", Kind: "ConfigMap"}, Namespace: m.settings.Namespace, Name: m.settings.ConfigMap}
}

func (m *Machine) followConfig() {
	ref := m.configRef()
	f := feed.New(m.box, port.Ref{Resource: ref.Resource, Namespace: ref.Namespace}, projectConfig)
	f.Fields, f.Raw = fields.OneTermEqualSelector("metadata.name", ref.Name).String(), true
	m.config.stream = &stream{Feed: f, take: m.configReply}
	m.streams.Start(m.config.stream)
}

func (m *Machine) configReply(reply port.Reply) {
	var seen *seenConfig
	switch in := reply.(type) {
	case port.Listed:
		if in.Failure != nil {
			return
		}
		if len(in.Objects) > 0 {
			seen, _ = in.Objects[0].View.(*seenConfig)
		}
	case port.Observed:
		if in.Change == port.Bookmark {
			return
		}
		if in.Change != port.Deleted {
			seen, _ = in.Object.View.(*seenConfig)
		}
	default:
		return
	}
	m.adopt(seen)
}

// adopt takes the newest state of the ConfigMap, which is nil if there is none.
func (m *Machine) adopt(seen *seenConfig) {
	c := &m.config
	first, wasMissing, wasMalformed := !c.listed, c.missing, c.malformed
	c.listed, c.missing, c.malformed, m.dirty = true, seen == nil, "", true
	switch {
	case seen == nil && first:
		m.box.Notef(port.Warning, "ConfigMissing", m.configRef(), "does not exist, and counts as empty; no release is purged until it does")
		m.compareConfig(content{parsed: &values.ConfigMap{}, placeholder: true})
	case seen == nil && !wasMissing && c.parsed != nil:
		m.box.Notef(port.Warning, "ConfigMissing", m.configRef(), "has been deleted; its last flags and values stay in force until davit restarts")
	case seen == nil:
	case seen.problem != "":
		if c.malformed = seen.problem; c.malformed != wasMalformed {
			m.box.Notef(port.Error, "ConfigMalformed", m.configRef(), "%s; %s", c.malformed, consequence(c.parsed != nil))
		}
	default:
		m.compareConfig(seen.content)
	}
	m.judgeConfig()
}

func consequence(running bool) string {
	if running {
		return "the last good values stay in force"
	}
	return "nothing runs until it is mended"
}

// compareConfig notes which sections differ. Their spelling does not count.
func (m *Machine) compareConfig(next content) {
	c := &m.config
	first, last := c.parsed == nil, c.parsed
	if c.content = next; first {
		last = &values.ConfigMap{}
	}
	touch := func(s *section, differs bool) {
		if first || differs {
			s.touched, c.unapplied = true, true
		}
	}
	touch(&m.global, !values.Equal(last.Global, next.parsed.Global) || (last.Global == nil) != (next.parsed.Global == nil))
	for _, mod := range m.modules {
		was, had := last.Modules[mod.Key]
		is, has := next.parsed.Modules[mod.Key]
		touch(&mod.section, had != has || !values.Equal(was.Values, is.Values) || !ptr.Equal(was.Enabled, is.Enabled) || was.Maintenance != is.Maintenance)
	}
	for _, key := range slices.Sorted(maps.Keys(next.parsed.Modules)) {
		if _, had := last.Modules[key]; !had && m.byKey[key] == nil {
			m.box.Notef(port.Warning, "UnknownModule", m.configRef(), "has keys for %s, but there is no module %s", key, values.NameOf(key))
		}
	}
}

// applyConfig puts the touched sections in force, and makes due what they call for.
func (m *Machine) applyConfig(done func(string)) {
	c := &m.config
	c.unapplied = false
	switch g := &m.global; {
	case !g.touched:
	case !m.applySection(g, c.parsed.Global):
		m.reportInvalid(g, consequence(g.sound))
	default:
		if m.phase == awaitingConfig {
			m.phase, m.cause = startingUp, "davit has started"
		}
		m.restartConverge("the global section of the ConfigMap has changed")
	}
	for _, mod := range m.modules {
		if mod.touched {
			m.applyEntry(mod, c.parsed.Modules[mod.Key])
		}
	}
	m.judgeConfig()
	done("")
}

// applyEntry takes a module's flags even if its values are invalid, so that it can always be switched off.
func (m *Machine) applyEntry(mod *module, entry values.Entry) {
	before := mod.entry
	mod.entry = entry
	valid := m.applySection(&mod.section, entry.Values)
	switch {
	case valid || !m.flagOf(mod).on:
	case mod.ranOnce:
		m.reportInvalid(&mod.section, consequence(true))
	default:
		m.reportInvalid(&mod.section, "module "+mod.Name+" does not run until it is mended")
	}
	if mod.ending || mod.on && (valid || before.Maintenance != entry.Maintenance) {
		mod.hasten()
	}
	m.askEvaluation()
}

// applySection reports whether the config is valid, and so in force.
func (m *Machine) applySection(s *section, config values.Map) bool {
	s.touched, s.invalid = false, ""
	s.applied++
	if err := s.values.CheckConfig(config); err != nil {
		s.invalid = oneLine(err)
		return false
	}
	m.setConfig(s, config)
	return true
}

func (m *Machine) reportInvalid(s *section, consequence string) {
	m.box.Measure(m.metrics.convergeErrors, 1)
	m.box.Notef(port.Error, "ConfigInvalid", m.configRef(), "%s; %s", s.invalid, consequence)
}

func (m *Machine) setConfig(s *section, config values.Map) {
	var dropped []string
	s.values, dropped = s.values.WithConfig(config)
	if s.sound = true; len(dropped) > 0 {
		m.notef(port.Warning, "PatchDropped", "what hooks had added at %s is dropped, since its parent has gone", strings.Join(dropped, ", "))
	}
}

// judgeConfig starts or stops the counting. The section of a module that is off may be as it likes.
func (m *Machine) judgeConfig() {
	c := &m.config
	bad := c.malformed != "" || m.global.invalid != "" ||
		slices.ContainsFunc(m.modules, func(mod *module) bool { return mod.invalid != "" && (mod.on || m.flagOf(mod).on) })
	if !bad {
		c.countAt = time.Time{}
	} else if c.countAt.IsZero() {
		c.countAt = m.now.Add(badConfigPeriod)
	}
}

func (m *Machine) countBadConfig() {
	if c := &m.config; !c.countAt.IsZero() && !c.countAt.After(m.now) {
		periods := m.now.Sub(c.countAt)/badConfigPeriod + 1
		m.box.Measure(m.metrics.configErrors, float64(periods))
		c.countAt = c.countAt.Add(periods * badConfigPeriod)
	}
}

// configObstacle is why the start-up cannot begin. It is for probes, so it shows nothing of the content.
func (m *Machine) configObstacle() string {
	switch c := &m.config; {
	case c.malformed != "" || m.global.invalid != "":
		return m.configRef().String() + " is malformed or invalid; davit module status says why"
	case c.missing && c.parsed == nil:
		return m.configRef().String() + " was malformed, and has been deleted; create it anew"
	case c.stream != nil && c.stream.Problem() != "":
		return c.stream.Problem()
	}
	return m.configRef().String() + " has not been read yet"
}
