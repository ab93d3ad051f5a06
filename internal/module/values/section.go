// Package values computes the layered values of modules. docs/modules.md describes the layers.
//
// It does no I/O. Nobody may change a map or a slice after giving it to this package or getting it from there.
// Values may be secrets, so an error names the key and the rule, and never quotes a value.
package values

import (
	"bytes"
	"fmt"
	"slices"
)

const (
	// maxSection bounds the JSON of what patches make of a section.
	maxSection = 16 << 20
	// maxConfig is what a ConfigMap can hold.
	maxConfig = 1 << 20
)

// Section is the layers of one key. It is immutable.
type Section struct {
	key     string
	schemas Schemas
	// static has the defaults of the config schema, and base has all layers but the patch.
	static, config, base Map
	patch                []Operation
	values               Map
	json, configJSON     []byte
}

// NewSection gives a section with no config and no patch. Static and schemas may be nil.
func NewSection(key string, static Map, schemas *Schemas) *Section {
	s := &Section{key: key}
	if schemas != nil {
		s.schemas = *schemas
	}
	s.static = s.schemas.config.defaulted(static)
	s, _ = s.WithConfig(nil)
	return s
}

// Key is "global", or that of a module.
func (s *Section) Key() string { return s.key }

// Values are the effective ones.
func (s *Section) Values() Map { return s.values }

// Config is the layer from the ConfigMap. It is never nil.
func (s *Section) Config() Map { return s.config }

// JSON is the canonical form of [Section.Values]. Values have changed if this has.
func (s *Section) JSON() []byte { return s.json }

// ConfigJSON is the canonical form of [Section.Config].
func (s *Section) ConfigJSON() []byte { return s.configJSON }

// Patch is the stored values patch, sorted by path.
func (s *Section) Patch() []Operation { return s.patch }

// CheckConfig checks a section of the ConfigMap against the config schema. An absent one passes, and so does a module's empty one.
func (s *Section) CheckConfig(config Map) error {
	if config == nil || len(config) == 0 && s.key != GlobalKey {
		return nil
	}
	return s.checkConfig(config)
}

func (s *Section) checkConfig(config Map) error {
	return s.schemas.config.check(s.key, Merge(s.schemas.config.defaulted(nil), config), false)
}

// CheckForHelm checks the effective values against the values schema, with x-required-for-helm.
func (s *Section) CheckForHelm() error { return s.schemas.values.check(s.key, s.values, true) }

// WithConfig replaces the layer from the ConfigMap, unchecked. It drops each stored add that has lost its parent, and gives their paths.
func (s *Section) WithConfig(config Map) (next *Section, dropped []string) {
	if config == nil {
		config = Map{}
	}
	configured := *s
	configured.config, configured.configJSON = config, encode(config)
	configured.base = s.schemas.values.defaulted(Merge(s.static, config))
	return configured.replayed(s.patch)
}

// WithoutPatch forgets the stored patch.
func (s *Section) WithoutPatch() *Section {
	next, _ := s.replayed(nil)
	return next
}

// replayed lays another patch over the first four layers.
func (s *Section) replayed(patch []Operation) (_ *Section, dropped []string) {
	next := *s
	next.patch, next.values = nil, s.base
	if len(patch) > 0 {
		d := newDraft(s.base)
		for _, op := range patch {
			switch idle := d.apply(op) != nil; {
			case idle && op.Op == opAdd:
				dropped = append(dropped, op.Path)
			case idle && len(patch) > maxStored: // Else a hook that adds and removes keys would leave one for each for ever.
			default:
				next.patch = append(next.patch, op)
			}
		}
		next.values = d.section
	}
	next.json = encode(next.values)
	return &next, dropped
}

// maxStored is the length of a stored patch from which on its removes of absent keys are forgotten.
const maxStored = 10_000

// Patched takes in a values patch from [ParsePatch]. It must apply strictly to given, which is what the hook has read.
// It then joins the stored patch, and the result must fit the values schema. If nothing changes, the result is s itself.
func (s *Section) Patched(given *Section, ops []Operation) (*Section, error) {
	if len(ops) == 0 {
		return s, nil
	}
	tried, err := applyStrictly(given.values, ops)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(encode(tried), given.json) {
		return s, nil
	}
	next, dropped := s.replayed(join(s.patch, ops))
	for _, op := range ops {
		if _, lost := slices.BinarySearch(dropped, op.Path); lost && op.Op == opAdd {
			return nil, op.fault("its place is gone once the stored operations are replayed in the order of their paths: add the whole list or map in one operation")
		}
	}
	if len(next.json) > maxSection {
		return nil, fmt.Errorf("%s would be larger than %d MiB: keep bulky data in objects of its own", s.key, maxSection>>20)
	}
	if bytes.Equal(next.json, s.json) && bytes.Equal(encode(next.patch), encode(s.patch)) {
		return s, nil
	}
	if err := s.schemas.values.check(s.key, next.values, false); err != nil {
		return nil, err
	}
	return next, nil
}

// PatchedConfig applies a config-values patch from [ParsePatch] strictly to [Section.Config]. A changed result must fit the config schema.
func (s *Section) PatchedConfig(ops []Operation) (config Map, changed bool, err error) {
	if config, err = applyStrictly(s.config, ops); err != nil {
		return nil, false, err
	}
	switch data := encode(config); {
	case bytes.Equal(data, s.configJSON):
		return s.config, false, nil
	case len(data) > maxConfig || len(EncodeSection(s.key, config)) > maxConfig:
		return nil, false, fmt.Errorf("%s would be larger than the %d MiB that a ConfigMap holds: use a values patch", s.key, maxConfig>>20)
	}
	if err := s.checkConfig(config); err != nil {
		return nil, false, err
	}
	return config, true, nil
}
