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
	if stored.Key != d.ID {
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
	case s.via != direct && r != nil && s.content() != nil:
		hash, ok := r.markerOf(name)
		// Names such as a-b and a.b share a variable, which then tells only of the one that changed last.
		variable := mark.Variable(name.name, name.kind.markType())
		return hash, ok && (r.readsSource() || !slices.ContainsFunc(w.slots, func(other *slot) bool {
			return other.config != s.config && other.content() != nil && other.content().hash.String() == hash &&
				mark.Variable(other.config.id.name, other.config.id.kind.markType()) == variable
		}))
	case w.xingTracks(s):
		entry, ok := x.record[xingName(s.config.id)]
		return entry, ok
	}
	return "", false
}

// marksLive reports whether a digest is another tool's mark of the live content.
func (s *slot) marksLive(digest string) bool {
	hash, ok := strings.CutPrefix(digest, marked)
	c := s.content()
	return ok && c != nil && (hash == c.hash.String() || c.checksum.Matches(hash))
}

// markDigits is how much of another tool's mark a record keeps.
const markDigits = 8

func shortMark(hash string) string { return hash[:min(len(hash), markDigits)] }

// markKey tells the two tools' marks for one config apart.
func (s *slot) markKey() string { return viaPrefixes[s.via] + s.configID }

// marksAfter lists the other tools' marks as a write leaves them.
func (m *Machine) marksAfter(w *workload, restart *attempt) map[string]string {
	var marks map[string]string
	marking := restart != nil && w.view.method == byTemplate
	for _, s := range w.slots {
		hash, ok := w.markFor(s)
		switch c := s.content(); {
		case c == nil && s.via != direct && !s.retired && (!marking || !m.stale(s)):
			hash, ok = w.view.reloader.markerOf(s.reference.config) // Or it would pass for a new one when the config comes.
		case c == nil || s.unread || s.retired:
		case s.via != direct && marking && m.stale(s):
			hash, ok = c.hash.String(), true
		case w.xingTracks(s) && !c.checksum.Matches(hash) && (restart != nil || !m.xingPending(w, s.config)):
			hash, ok = c.checksum.String(), true
		}
		if ok && isMark(hash) {
			marks = with(marks, s.markKey(), shortMark(hash))
		}
	}
	return marks
}

// restartedByPeer reports whether the other tool has run since the record was written, and has restarted for the live content.
func (w *workload) restartedByPeer(s *slot, r *record) bool {
	hash, ok := w.markFor(s)
	return ok && s.marksLive(marked+hash) && r.Marks[s.markKey()] != shortMark(hash)
}

// resolveMarks turns a mark of the live content into that content.
func (s *slot) resolveMarks() {
	before := s.staying
	s.staying = samples{}
	for _, ran := range before.items[:before.n] {
		if s.marksLive(ran.digest) {
			ran = sample{digest: s.live, content: s.content(), seen: true}
		}
		s.staying.add(ran)
	}
}
