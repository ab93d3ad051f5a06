package restart

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// fields is part of a user's object.
type fields = map[string]any

// patch is one write to a workload.
type patch struct {
	fields    fields
	strategic bool
	// What the object must show afterwards, where it is set.
	record, xingRecord, trigger string
	unpauses, schedules         bool
	chores                      string // says what those two did
}

// set puts a value at a path. A nil value removes the field.
func (p *patch) set(value any, path ...string) {
	if p.fields == nil {
		p.fields = fields{}
	}
	at := p.fields
	for _, name := range path[:len(path)-1] {
		next, ok := at[name].(fields)
		if !ok {
			next = fields{}
			at[name] = next
		}
		at = next
	}
	at[path[len(path)-1]] = value
}

func (p *patch) annotate(key string, value any) { p.set(value, "metadata", "annotations", key) }

func (p *patch) setInTemplate(w *workload, value any, path ...string) {
	template := w.source.kind.Template
	if template == nil {
		template = []string{"spec", "template"}
	}
	p.set(value, slices.Concat(template, path)...)
}

func (p *patch) annotateTemplate(w *workload, key, value string) {
	p.setInTemplate(w, value, "metadata", "annotations", key)
}

func (p *patch) body(object port.Object) []byte {
	p.set(object.UID, "metadata", "uid")
	p.set(object.Version, "metadata", "resourceVersion")
	body, _ := json.Marshal(p.fields) // All of it is text, or came from JSON.
	return body
}

func (p *patch) keptIn(v *view) bool {
	kept := func(sent, found string) bool { return sent == "" || sent == found }
	return kept(p.record, v.rawRecord) && kept(p.trigger, v.trigger) && kept(p.xingRecord, v.xing.rawRecord()) &&
		(!p.unpauses || v.pause().since == "") && (!p.schedules || v.scheduler == "")
}

// recordPatch writes the records: of things as they stand or, given an attempt, after that restart.
func (m *Machine) recordPatch(w *workload, restart *attempt) *patch {
	p := &patch{record: m.recordFor(w, restart).encode(), xingRecord: m.xingRecordFor(w, restart != nil)}
	p.annotate(recordAnnotation, p.record)
	if p.xingRecord != "" {
		p.annotate(mark.XingRecord, p.xingRecord)
	}
	return p
}

func (m *Machine) restartPatch(now time.Time, w *workload, a *attempt) *patch {
	p, v := m.recordPatch(w, a), w.view
	switch v.method {
	case byRestartAt:
		p.set(mark.Stamp(now, time.RFC3339, v.restartAt), "spec", "restartAt")
	case byTemplate:
		p.trigger = a.trigger
		p.annotateTemplate(w, triggerAnnotation, a.trigger)
		if v.xing != nil {
			p.annotateTemplate(w, mark.XingTrigger, mark.XingTimestamp(now, v.xing.stamp))
		}
		p.addMarkers(w, m.markersFor(w, a))
		if m.pauses(w) {
			p.set(true, "spec", "paused")
			p.annotate(v.pause().sinceKey, now.UTC().Format(time.RFC3339))
		}
	}
	return p
}
