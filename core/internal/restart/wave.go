package restart

import (
	"slices"
	"strings"

	"github.com/davit-operator/davit/core/internal/consume"
)

const (
	wavePrefix    = "wave.pusher.com/"
	waveOptIn     = wavePrefix + "update-on-config-change"
	waveDisabled  = wavePrefix + "scheduling-disabled"
	waveFinalizer = wavePrefix + "finalizer"
)

func (p *projector) readWave(v *view, s *subject) bool {
	if !p.Peers.Wave || s.annotations[waveOptIn] != "true" {
		return false
	}
	spec := &s.template.Spec
	var refs consume.References
	for i := range spec.Containers {
		refs.AddEnvironment(&spec.Containers[i])
	}
	for i := range refs {
		refs[i].Part.Env = false
	}
	for i := range spec.Volumes {
		for _, f := range consume.FilesOf(&spec.Volumes[i]) {
			if !f.Projected {
				f.Items = nil
			}
			refs.AddFiles(f.Config, f.Items, f.Optional, "")
		}
	}
	v.references = slices.Concat(v.references, directly(refs), p.waveExtras(v, s, configMap), p.waveExtras(v, s, secret))
	v.scheduler = s.annotations[waveDisabled]
	if slices.Contains(s.meta.GetFinalizers(), waveFinalizer) {
		v.complain("metadata.finalizers", waveFinalizer, "only Wave removes it, so deleting the workload would hang",
			"remove the workload from the ownerReferences of its configs, and then the finalizer")
	}
	return true
}

func (p *projector) waveExtras(v *view, s *subject, kind configKind) []reference {
	annotation := wavePrefix + "extra-" + kind.resource().Plural
	var refs []reference
	for text := range strings.SplitSeq(s.annotations[annotation], ",") {
		e := entry{namespace: s.meta.GetNamespace(), name: text}
		if namespace, name, ok := strings.Cut(text, "/"); ok {
			e.namespace, e.name = namespace, name
		}
		switch config, cause, fix := p.reach(s, kind, e.namespace, e.name); {
		case text == "":
		case len(refs) == maxNamed:
			v.complain(annotation, text, "the list is too long", "name fewer")
			return refs
		case !e.wellFormed():
			v.complain(annotation, text, "it is no name", "write name or namespace/name, with no space after a comma")
		case cause != "":
			v.complain(annotation, text, cause, fix)
		default:
			refs = append(refs, reference{config: config, need: needNothing})
		}
	}
	return refs
}
