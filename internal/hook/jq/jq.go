// Package jq runs the filters of hooks, within bounds. Its errors never show what an object holds.
package jq

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/itchyny/gojq"
)

// Filter is a jq program. It is safe for concurrent use.
type Filter interface {
	// String is its text.
	String() string
	// Apply gives compact JSON, and the time that it took. The input must come from [Prepare], and is not changed.
	// No output gives null, and several give an array.
	Apply(input any) (result []byte, took time.Duration, err error)
}

const maxText = 256 << 10

// Compile checks a filter. The filter sees no environment, further inputs or modules.
func Compile(text string) (Filter, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("the filter is longer than %d KiB: do that work in the hook", maxText>>10)
	}
	query, err := gojq.Parse(text)
	if err != nil {
		if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
			return nil, fmt.Errorf("not valid jq at byte %d: %w", syntax.Offset, err)
		}
		return nil, fmt.Errorf("not valid jq: %w", err)
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, fmt.Errorf("not valid jq: %w", err)
	}
	return &filter{text: text, code: code, timeout: timeout}, nil
}

type filter struct {
	text    string
	code    *gojq.Code
	timeout time.Duration
	stops   atomic.Int64
}

func (f *filter) String() string { return f.text }

func (f *filter) Apply(input any) ([]byte, time.Duration, error) {
	start := time.Now()
	b := &budget{start: start, timeout: f.timeout, most: f.steps()}
	result, err := f.run(input, b)
	if b.spent != nil {
		f.stops.Add(1)
	}
	return result, time.Since(start), err
}

func (f *filter) steps() int {
	if f.stops.Load() >= maxStops {
		return fewSteps
	}
	return maxSteps
}

func (f *filter) run(input any, b *budget) (result []byte, err error) {
	defer func() {
		// The panic's text may quote the object.
		if recover() != nil {
			result, err = nil, errors.New("jq broke down on this object: write the filter another way")
		}
	}()
	outputs := make([]any, 0, 1)
	room := maxResult
	for values := f.code.RunWithContext(b, input); ; {
		value, more := values.Next()
		if b.spent != nil {
			return nil, b.spent
		}
		if failure, failed := value.(error); failed {
			if halt, ok := errors.AsType[*gojq.HaltError](failure); !ok || halt.Value() != nil {
				return nil, withoutValues(failure, f.text)
			}
			break
		}
		if !more {
			break
		}
		if room = remaining(room, value, 0); room < 0 {
			return nil, errTooLarge
		}
		outputs = append(outputs, value)
	}
	switch len(outputs) {
	case 0:
		result, err = gojq.Marshal(nil)
	case 1:
		result, err = gojq.Marshal(outputs[0])
	default:
		result, err = gojq.Marshal(outputs)
	}
	if result = respell(result); len(result) > maxResult {
		return nil, errTooLarge
	}
	return result, err
}
