package statefulset

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/davit-operator/davit/internal/quarks"
)

// move is the next state of a rollout.
type move struct {
	state     quarks.State
	partition int32
	why       string
	// onPod says that it rests on the pod at the partition being good.
	onPod bool
}

// deadline is the end of a limit. The zero value is none.
type deadline struct {
	at  time.Time
	why string // for a rollout that it ends
}

func (d deadline) passed(now time.Time) bool { return d.why != "" && !now.Before(d.at) }

// deadline has passed already if it cannot be read.
func (p *progress) deadline(annotation, limit string) deadline {
	if limit == "" {
		return deadline{}
	}
	ms, err := strconv.ParseInt(limit, 10, 64)
	if err != nil {
		return deadline{why: "its annotation " + annotation + " is no whole number, which counts as expired"}
	}
	start, err := strconv.ParseInt(p.start, 10, 40)
	if err != nil {
		return deadline{why: "its annotation " + quarks.AnnotationStartTime + " is no time, so its limit counts as expired"}
	}
	if ms > math.MaxInt64/int64(time.Millisecond) {
		return deadline{} // It is centuries away.
	}
	length := time.Duration(max(ms, 0)) * time.Millisecond
	return deadline{time.Unix(start, 0).Add(length), fmt.Sprintf("the %s that %s allows are over", length, annotation)}
}

// firstDeadline is the earlier of those that apply in its state.
func (p *progress) firstDeadline() deadline {
	first := p.deadline(quarks.AnnotationUpdateLimit, p.updateLimit)
	if canary := p.deadline(quarks.AnnotationCanaryLimit, p.canaryLimit); p.state == quarks.Canary && canary.why != "" && (first.why == "" || canary.at.Before(first.at)) {
		return canary
	}
	return first
}

// next gives the move of an open rollout, or false if it must wait. Good says that the pod at the partition is ready and updated.
func (p *progress) next(now time.Time, good bool) (move, bool) {
	down := max(min(p.partition, p.replicas)-1, 0)
	switch d := p.firstDeadline(); {
	case d.passed(now):
		return move{state: quarks.Failed, partition: p.partition, why: d.why}, true
	case !p.observed:
		return move{}, false
	case p.replicas == 0:
		return move{state: quarks.Done, why: "it has no pods"}, true
	// The partition tells how many pods there were before the edit, though the controller may have added the others since.
	case p.state == quarks.Pending && min(p.existing, p.partition) < p.replicas:
		return move{state: quarks.CanaryUpscale, partition: down, why: "it has pods to add"}, true
	case p.state == quarks.Pending:
		return move{state: quarks.Canary, partition: down, why: "one pod goes first"}, true
	case p.partition >= p.replicas && p.state == quarks.Canary: // Another canary would cost a healthy pod, for a template that may be bad.
		return move{state: quarks.Failed, partition: p.partition, why: "that pod was scaled away"}, true
	case p.partition >= p.replicas:
		return move{state: p.state, partition: down, why: "it was scaled down below its partition"}, true
	}
	onward := move{state: quarks.Rollout, partition: down, why: "the pod at the partition is updated and ready", onPod: true}
	if p.state == quarks.CanaryUpscale {
		onward.why, onward.onPod, good = "all its pods are ready", false, p.existing == p.replicas && p.ready == p.replicas
	}
	if p.partition == 0 {
		onward.state = quarks.Done
	}
	return onward, good
}

// stuck reports whether a pod holds the rollout up, and would come back at another revision.
// Kubernetes replaces no pod while one is not ready, so only deleting it lets a corrected template through.
func (p *progress) stuck(pod *podView) bool {
	position := pod.ordinal - p.firstOrdinal
	switch {
	case !p.observed || p.state == quarks.Pending || p.updateRevision == "":
		return false
	case pod.ready || pod.deleting || pod.revision == p.updateRevision || position < 0 || position >= p.replicas:
		return false
	}
	return position >= p.partition || p.currentRevision != "" && pod.revision != p.currentRevision
}
