package restart

import (
	"maps"
	"slices"
	"time"
)

// No write can both make a Job and record it on its CronJob. So the record fixes the name of the next
// Job, and that Job carries the next record. Whoever finds such a Job completes the CronJob's record from it.

// lastUnrecorded is the record of the latest Job in the survey that the journal does not tell of, or nil.
// Where records are kept in memory, only the next Job counts: an earlier process had a count of its own.
func (m *Machine) lastUnrecorded(w *workload, next string) *record {
	var last *record
	n := w.journal.Last.N
	for _, name := range slices.Sorted(maps.Keys(w.survey.records)) {
		r := parseRecord(w.survey.records[name])
		if r != nil && r.Key == m.digester.ID && r.trusted(m.now).Last.N > n && (name == next || !m.unrecorded(w)) {
			last, n = r, r.Last.N
		}
	}
	return last
}

// owesRecord reports whether the last Job must be recorded before it is deleted, since nothing else tells of it.
// A record that is refused or fought over holds no Job back.
func (m *Machine) owesRecord(now time.Time, w *workload) bool {
	return w.record.journalOrNone().Last.N < w.journal.Last.N && !m.unrecorded(w) && !w.pause.warned && !now.Before(w.rival.until)
}

// jobFound takes a Job that an earlier attempt has made, or an earlier process. The CronJob stays
// stale for what has changed since, and for a change to a config that the Job was not made with.
func (m *Machine) jobFound(now time.Time, w *workload, made *record) {
	uncovered := map[*slot]samples{}
	for _, s := range w.slots {
		if _, covered := made.entry(s); !covered && !s.missing {
			uncovered[s] = s.staying
		}
	}
	a := w.findAttempt(func(a attempt) bool { return a.journal.Last.N == made.Last.N && a.journal.Last.At == made.Last.At })
	burst, when := w.burst, span{w.survey.after + 1, w.survey.after + 1}
	w.journal, w.taken = made.trusted(now), ""
	w.succeeded()
	m.landed(now, w, a, cover{}, when)
	for _, s := range w.slots {
		left := uncovered[s]
		s.staying.take(&left)
		s.recall(made)
	}
	if slices.ContainsFunc(w.slots, m.stale) {
		w.burst = burst // That change has had its grace period.
	}
	m.readStatus(w, when)
	m.review(now, w, cause{restarted: true})
}
