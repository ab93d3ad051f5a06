package restart

import (
	"slices"
	"strings"

	"github.com/davit-operator/davit/core/internal/mark"
)

// marked begins the digest of a content that only another tool's mark tells of. The mark follows.
const marked = "="

// takeOver reads what another tool's marks say about the pods of a workload that davit has never recorded.
func (m *Machine) takeOver(w *workload) {
	for _, s := range w.slots {
		if s.unread || s.muted {
			continue
		}
		if hash, ok := w.markFor(s); ok && isMark(hash) {
			s.staying.add(sample{digest: marked + hash})
			s.resolveMarks()
		}
	}
}

// takeOverUnkeyed reads a record from before RBAC allowed a digest key. One in any other key says nothing.
func takeOverUnkeyed(w *workload, stored *record) {
	d := newDigester(nil)
	if stored.Key != d.id {
		return
	}
	for _, s := range w.slots {
		if entry, ok := stored.entry(s); ok && !s.missing && entry.digest != d.digest(s, s.content()) || stored.revertedBy(w.view) {
			s.doubt()
		}
	}
}

func isMark(text string) bool {
	return text != "" && len(text) <= len(mark.DeletedHash) && !strings.Contains(text, ".")
}

func (w *workload) markFor(s *slot) (string, bool) {
	name, x, r := s.reference.config, w.view.xing, w.view.reloader
	switch {
	case s.via != direct && s.content() != nil:
		hash, ok := r.markerOf(name)
		// Names such as a-b and a.b share a variable, which then tells only of the one that changed last.
		variable := mark.Variable(name.name, name.kind.markType())
		return hash, ok && (r.readsSource() || !slices.ContainsFunc(w.slots, func(other *slot) bool {
			return other.config != s.config && other.content() != nil && other.content().hash.String() == hash &&
				mark.Variable(other.config.id.name, other.config.id.kind.markType()) == variable
		}))
	case s.via == direct && s.key == "" && x != nil && slices.Contains(x.configs, name):
		entry, ok := x.record[xingName(s.config.id)]
		return entry, ok
	}
	return "", false
}

// resolveMarks turns a mark of the live content into that content.
func (s *slot) resolveMarks() {
	c, before := s.content(), s.staying
	s.staying = samples{}
	for _, ran := range before.items[:before.n] {
		if hash, ok := strings.CutPrefix(ran.digest, marked); ok && c != nil && (hash == c.hash.String() || c.checksum.Matches(hash)) {
			ran = sample{digest: s.live, content: c, seen: true}
		}
		s.staying.add(ran)
	}
}
