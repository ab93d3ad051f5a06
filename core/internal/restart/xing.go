package restart

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/core/internal/mark"
)

// xingView is what xing's controller would read from a workload.
type xingView struct {
	configs []configName // sorted
	raw     string
	record  map[string]string
	stamp   string
}

func (p *projector) readXing(v *view, s *subject) {
	if p.Peers.Xing == nil || s.annotations[mark.XingOptIn] != "enabled" || s.resource == daemonSets || s.method.makesJob() {
		return
	}
	spec := &s.template.Spec
	var refs consume.References
	for i := range spec.Containers {
		refs.AddEnvironment(&spec.Containers[i])
	}
	refs = slices.DeleteFunc(refs, func(r consume.Reference) bool { return r.Part.Key != "" })
	for i := range spec.Volumes {
		if source := spec.Volumes[i].ConfigMap; source != nil {
			r := consume.Reference{Config: consume.Config{Name: source.Name}}
			if !consume.IsMounted(spec, spec.Volumes[i].Name) && !ptr.Deref(source.Optional, false) {
				r.Need = needUnsaid
			}
			refs.Add(r, source.Optional)
		}
	}
	raw := s.annotations[mark.XingRecord]
	x := &xingView{raw: raw, record: mark.ParseXingRecord(raw), stamp: s.template.Annotations[mark.XingTrigger]}
	for _, r := range sortReferences(directly(refs)) {
		if r.need == needNothing {
			r.need = needArrival
		}
		v.references, x.configs = append(v.references, r), append(x.configs, r.config)
	}
	x.configs, v.xing = slices.Compact(x.configs), x
}

func (x *xingView) rawRecord() string {
	if x == nil {
		return ""
	}
	return x.raw
}

func xingName(id configID) string { return id.kind.String() + "/" + id.namespace + "/" + id.name }

func (w *workload) xingTracks(s *slot) bool {
	return s.via == direct && s.key == "" && w.view.xing != nil && slices.Contains(w.view.xing.configs, s.reference.config)
}

// xingPending reports whether the config's entry must stay as it is until a restart.
func (m *Machine) xingPending(w *workload, c *config) bool {
	return slices.ContainsFunc(w.slots, func(s *slot) bool { return s.config == c && m.stale(s) })
}

// xingRecordFor is the text that xing's record should be given, or empty if it is right as it is.
func (m *Machine) xingRecordFor(w *workload, restarting bool) string {
	x := w.view.xing
	if x == nil {
		return ""
	}
	want := make(map[string]string, len(x.configs))
	for _, name := range x.configs {
		c := m.configs.find(name.in(w.ref.Namespace))
		key := xingName(c.id)
		entry, has := x.record[key]
		pending := !restarting && m.xingPending(w, c)
		switch {
		case c.current != nil && !pending && !c.current.checksum.Matches(entry):
			want[key] = c.current.checksum.String()
		case has:
			want[key] = entry
		}
	}
	if maps.Equal(want, x.record) {
		return ""
	}
	return mark.EncodeXingRecord(want)
}
