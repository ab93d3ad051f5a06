package jq

import (
	"fmt"
	"time"
)

const (
	// maxSteps ends a runaway filter at the same point on every machine, and timeout one whose steps are slow.
	maxSteps = 10_000_000
	timeout  = 5 * time.Second
	// A filter that has been stopped that often gets fewer steps from then on, since it holds up all that share its watch.
	maxStops, fewSteps = 3, 20_000

	// stepsPerLook is how many steps pass between looks at the clock.
	stepsPerLook = 128

	maxResult = 16 << 20
	maxDepth  = 10_000
)

var (
	errTooLarge = fmt.Errorf("the filter's result is larger than %d MiB, or nested deeper than %d: select less", maxResult>>20, maxDepth)

	closed = func() chan struct{} {
		c := make(chan struct{})
		close(c)
		return c
	}()
)

// budget is the context of one run. gojq asks for Done before each step, so the steps can be counted there,
// and the deadline needs no timer.
type budget struct {
	start       time.Time
	timeout     time.Duration
	steps, most int
	spent       error
}

func (b *budget) Done() <-chan struct{} {
	b.steps++
	switch {
	case b.spent != nil:
	case b.steps > b.most:
		b.spent = fmt.Errorf("the filter was stopped after %d steps: look for a loop or a recursion that does not end", b.most)
	case b.steps%stepsPerLook == 0 && time.Since(b.start) > b.timeout:
		b.spent = fmt.Errorf("the filter was stopped after %s: do that work in the hook", b.timeout)
	default:
		return nil
	}
	return closed
}

func (b *budget) Err() error                  { return b.spent }
func (b *budget) Deadline() (time.Time, bool) { return b.start.Add(b.timeout), true }
func (*budget) Value(any) any                 { return nil }

// remaining takes the least that value needs as JSON from room, and stops once that is negative.
// Values share their parts, so one that is small in memory can be too large to encode.
func remaining(room int, value any, depth int) int {
	if depth > maxDepth {
		return -1
	}
	switch v := value.(type) {
	case string:
		return room - len(v) - len(`""`)
	case []any:
		for _, item := range v {
			if room = remaining(room-len(","), item, depth+1); room < 0 {
				break
			}
		}
	case map[string]any:
		for key, member := range v {
			if room = remaining(room-len(key)-len(`"":,`), member, depth+1); room < 0 {
				break
			}
		}
	}
	return room - 1
}
