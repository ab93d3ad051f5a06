//go:build linux

package main

import (
	"time"

	"github.com/davit-operator/davit/internal/controlplane"
)

// requests counts by verb. Those for Events and Leases count under these two words instead,
// and those for no resource, which read the API's own documents, under the third.
type requests map[string]int

const event, lease, discovery = "Event", "Lease", "discovery"

func (r requests) add(request controlplane.Request) {
	switch request.Resource {
	case "events":
		r[event]++
	case "leases":
		r[lease]++
	case "":
		r[discovery]++
	default:
		r[request.Verb]++
	}
}

// besides sums all but the given words.
func (r requests) besides(words ...string) (total int) {
	for _, n := range r {
		total += n
	}
	for _, word := range words {
		total -= r[word]
	}
	return total
}

type phase struct {
	requests requests
	cpu      time.Duration
	// elapsed lasts until the subject's last sign of work.
	elapsed time.Duration
}

// result is one life of one subject.
type result struct {
	scene   *scene
	subject *subject

	start, relist, edits, idle phase
	cpu                        time.Duration
	peak                       int64
	// In the scene hooks, these take the place of the phases.
	synchronized time.Duration
	// Both are sorted, and count from the sending of a write: until its hook starts, and until the server answers.
	delays, writes []time.Duration
	// In the scenes with modules there are two lives, and nothing but these is set.
	converges [len(convergeNames)]converge
}

var convergeNames = [...]string{"first converge", "converge after a restart"}

// converge is a life that lasts until the subject is at rest.
type converge struct {
	phase
	took time.Duration
	peak int64
}

type results []*result

// find returns nil for what was not measured.
func (all results) find(s *scene, who *subject) *result {
	for _, r := range all {
		if r.scene == s && r.subject == who {
			return r
		}
	}
	return nil
}
