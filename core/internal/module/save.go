package module

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/values"
)

// maxConflicts bounds the attempts at one write, while others get theirs in first.
const maxConflicts = 5

// saving is a hook's config patch on its way to the ConfigMap.
type saving struct {
	section    *section
	hook       string
	operations []values.Operation
	conflicts  int
	done       func(problem string)
}

// save writes one patch at a time. The ConfigMap is not watched meanwhile, and is listed afterwards.
// So neither the write's echo nor an older version can be taken for an edit.
func (m *Machine) save(s *saving) {
	c := &m.config
	if c.saves = append(c.saves, s); len(c.saves) > 1 {
		return
	}
	if c.stream != nil {
		m.streams.Stop(c.stream)
		c.stream = nil
	}
	m.fetchConfig(s)
}

func (m *Machine) fetchConfig(s *saving) {
	m.box.Add(port.Get{Call: call(m, m.configRef(), projectConfig, func(in port.Answered) {
		seen, _ := in.Object.View.(*seenConfig)
		if in.Failure != nil && !retry.Is(in.Failure, port.NotFound) {
			m.endSave(in.Failure.Message)
			return
		}
		if m.adopt(seen); m.config.malformed != "" {
			m.endSave("it cannot be saved while " + m.configRef().String() + " is malformed: " + m.config.malformed)
			return
		}
		m.writeConfig(s, seen)
	})})
}

func (c content) section(key string) values.Map {
	if key == values.GlobalKey {
		return c.parsed.Global
	}
	return c.parsed.Modules[key].Values
}

// writeConfig patches the section as it is stored now, so that no edit of it is lost.
func (m *Machine) writeConfig(s *saving, seen *seenConfig) {
	key := s.section.values.Key()
	stored, _ := s.section.values.WithConfig(m.config.section(key))
	config, changed, err := stored.PatchedConfig(s.operations)
	if err != nil {
		m.endSave(oneLine(err))
		return
	}
	if !changed {
		if s.section.values.CheckConfig(stored.Config()) == nil {
			m.setConfig(s.section, stored.Config())
		}
		m.endSave("")
		return
	}
	data := map[string]string{}
	maps.Copy(data, m.config.data)
	data[key] = values.EncodeSection(key, config)
	header := call(m, m.configRef(), projectConfig, func(in port.Answered) { m.configWritten(s, in) })
	if seen != nil {
		m.box.Add(port.Update{Call: header, Object: withData(seen.object.DeepCopy(), data)})
		return
	}
	// One that was deleted comes back whole, since its other flags and values are still in force.
	fresh := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	fresh.SetNamespace(m.settings.Namespace)
	fresh.SetName(m.settings.ConfigMap)
	if m.config.placeholder {
		fresh.SetAnnotations(map[string]string{placeholderAnnotation: "true"})
	}
	m.box.Add(port.Create{Call: header, Object: withData(fresh, data)})
}

func withData(o *unstructured.Unstructured, data map[string]string) *unstructured.Unstructured {
	_ = unstructured.SetNestedStringMap(o.Object, data, "data") // A key at the top cannot fail.
	return o
}

func (m *Machine) configWritten(s *saving, in port.Answered) {
	seen, _ := in.Object.View.(*seenConfig)
	raced := retry.Is(in.Failure, port.Conflict) || retry.Is(in.Failure, port.NotFound)
	switch s.conflicts++; {
	case raced && s.conflicts < maxConflicts:
		m.fetchConfig(s)
	case in.Failure != nil:
		m.endSave(in.Failure.Message)
	case seen == nil || seen.problem != "":
		m.endSave("the API server has stored something else than was sent; check admission webhooks for ConfigMaps")
	default:
		key := s.section.values.Key()
		m.config.content, m.config.missing, s.section.invalid = seen.content, false, ""
		m.setConfig(s.section, seen.section(key))
		m.judgeConfig()
		m.box.Notef(port.Info, "ConfigSaved", m.configRef(), "%s has changed its key %s", s.hook, key)
		m.endSave("")
	}
}

func (m *Machine) endSave(problem string) {
	c := &m.config
	s := c.saves[0]
	if c.saves = c.saves[1:]; len(c.saves) > 0 {
		m.fetchConfig(c.saves[0])
	} else if !m.stopped {
		m.followConfig()
	}
	s.done(problem)
}
