package statefulset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/core/internal/digest"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// configView is the projection of a ConfigMap or Secret.
type configView struct {
	digest.Content
	versioned bool
	version   string // as its label has it
}

// Projected implements [port.View].
func (*configView) Projected() {}

func projectConfig(object runtime.Object) port.View {
	v := &configView{Content: digest.ContentOf(object)}
	if s, ok := object.(*corev1.Secret); ok && s.Labels[quarks.LabelSecretKind] == quarks.VersionedSecret {
		v.versioned, v.version = true, s.Labels[quarks.LabelSecretVersion]
	}
	return v
}

func sameConfig(before, after port.Object) bool {
	a, _ := before.View.(*configView)
	b, _ := after.View.(*configView)
	return a != nil && b != nil && a.All == b.All && a.Env == b.Env && a.versioned == b.versioned && a.version == b.version
}

func (m *Machine) configMapChanged(sc *scope, name string, before, after port.Object) {
	if !sameConfig(before, after) {
		m.reviewAll(sc, sc.readers[consume.Config{Name: name}])
	}
}

func (m *Machine) secretChanged(sc *scope, name string, before, after port.Object) {
	if sameConfig(before, after) {
		return
	}
	m.reviewAll(sc, sc.readers[consume.Config{Secret: true, Name: name}])
	if prefix, _, ok := splitVersion(name); ok {
		v, _ := after.View.(*configView)
		sc.families.set(prefix, name, v != nil && v.versioned)
		m.reviewAll(sc, sc.kin[prefix])
	}
}

// digests is the annotation that says which contents a StatefulSet's pods were last rolled for.
type digests struct {
	Key string `json:"key"`
	// Parts has a keyed digest for each part of a config that pods read, as in "configmap/app env:level".
	Parts map[string]string `json:"parts"`
}

func parseDigests(text string) *digests {
	var d digests
	if json.Unmarshal([]byte(text), &d) != nil || d.Key == "" {
		return nil
	}
	return &d
}

func (d *digests) encode() string {
	if d == nil {
		return ""
	}
	encoded, _ := json.Marshal(d)
	return string(encoded)
}

// in gives the parts if they were signed with that key. Those of another key say nothing, so they roll nothing.
func (d *digests) in(key string) map[string]string {
	if d == nil || d.Key != key {
		return nil
	}
	return d.Parts
}

func partName(r consume.Reference) string {
	kind, part := "configmap/", cmp.Or(r.Part.Key, "*")
	if r.Config.Secret {
		kind = "secret/"
	}
	if r.Part.Env {
		part = "env:" + part
	}
	return kind + r.Config.Name + " " + part
}

// digestsFor signs what the pods read. A config, or a required key, that has gone keeps the digest that it
// had in the first of the sets that knows it, since pods that were replaced for that could not start.
func (p *plan) digestsFor(references consume.References, sets ...*setView) *digests {
	if !p.view.followsConfigs() {
		return nil
	}
	d := &digests{Key: p.signer.ID, Parts: map[string]string{}}
	kept := map[string]string{}
	for _, r := range references {
		if r.Unread {
			continue
		}
		name, c := partName(r), p.shelf.config(r.Config)
		var sum digest.Sum
		present := false
		if c != nil {
			sum, present = c.Read(r.Part)
		}
		d.Parts[name] = p.signer.Digest(p.shelf.namespace+"/"+quarks.ShortName+"/"+p.recipe.name, name, sum, present)
		for _, set := range sets {
			if set != nil && kept[name] == "" && (c == nil || !present && r.Need == consume.NeedAll) {
				kept[name] = set.digests.in(d.Key)[name]
			}
		}
	}
	for name, old := range kept {
		d.Parts[name] = cmp.Or(old, d.Parts[name])
	}
	return d
}

// changedSince names the configs of which both know a part, with different contents.
func (d *digests) changedSince(old *digests) (configs []string) {
	if d == nil {
		return nil
	}
	before := old.in(d.Key)
	for _, name := range sorted(d.Parts) {
		if was, known := before[name]; known && was != d.Parts[name] {
			config, _, _ := strings.Cut(name, " ")
			configs = append(configs, config)
		}
	}
	return slices.Compact(configs)
}

// trigger is a value for the pod template that differs from the one that it has. Contents that have had
// a trigger get the same one when they come back, so that the pods which still run with them stay.
func (d *digests) trigger(present string) string {
	if value := fingerprint(d); value != present {
		return value
	}
	return fingerprint(d, present)
}
