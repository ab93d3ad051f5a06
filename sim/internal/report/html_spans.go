package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/davit-operator/davit/sim/internal/world"
)

// span is a grace period or a downtime.
type span struct {
	first, last int // indexes into the timeline; last is noEntry unless an entry ends the span
	until       time.Duration
	ending      ending
}

const noEntry = -1

// ending says how a span ended.
type ending string

const (
	ranOut     ending = "whole"
	cutShort   ending = "cut"
	unfinished ending = "open"
)

// waitGoesOn holds the decisions that leave a workload's deadline as it was.
var waitGoesOn = []string{"Ignored", "NotCovered", "WriteConflict", "WriteFailed", "WriteRefused"}

// spansOf finds the spans of a run that ends at the given time, in the order of their starts.
func spansOf(timeline []world.Entry, end time.Duration) []span {
	var spans []span
	waits, down := map[string]int{}, noEntry // indexes into spans
	endWait := func(object string, i int) {
		n, waiting := waits[object]
		if delete(waits, object); !waiting || timeline[i].At > spans[n].until {
			return
		}
		s := &spans[n]
		if timeline[i].At < s.until {
			s.ending = cutShort
		}
		s.last, s.until = i, timeline[i].At
	}
	for i, e := range timeline {
		switch {
		case e.Kind == world.Down:
			for object := range waits { // A process takes its timers with it.
				endWait(object, i)
			}
			down, spans = len(spans), append(spans, span{first: i, last: noEntry, until: end, ending: unfinished})
		case e.Kind == world.Up && down != noEntry:
			spans[down].last, spans[down].until, spans[down].ending = i, e.At, ranOut
			down = noEntry
		case e.Kind == world.Restart, e.Kind == world.Decision && !slices.Contains(waitGoesOn, e.Reason):
			endWait(e.Object, i)
		}
		if e.Kind == world.Decision && e.Until > e.At {
			endWait(e.Object, i)
			waits[e.Object], spans = len(spans), append(spans, span{first: i, last: noEntry, until: e.Until, ending: ranOut})
		}
	}
	for i, s := range spans {
		if s.until > end {
			spans[i].until, spans[i].ending = end, unfinished
		}
	}
	return spans
}

// describe returns the words on a span's bar, and those that tell its whole story.
func (s span) describe(timeline []world.Entry) (label, story string) {
	first := timeline[s.first]
	lasted, from := Duration(s.until-first.At), " from "+Duration(first.At)
	if first.Kind == world.Down {
		if s.ending == unfinished {
			return "down", "Operator down" + from + ", and still down at the end"
		}
		return "down " + lasted, "Operator down for " + lasted + "," + from + " to " + Duration(s.until)
	}
	planned := Duration(first.Until - first.At)
	story = "Grace period of " + planned + "," + from + " to " + Duration(first.Until)
	switch s.ending {
	case cutShort:
		last := timeline[s.last]
		return lasted + " of " + planned, story + "; cut short after " + lasted + " (" + cmp.Or(last.Reason, last.Text) + ")"
	case unfinished:
		story += "; still running at the end"
	}
	return "grace " + planned, story
}
