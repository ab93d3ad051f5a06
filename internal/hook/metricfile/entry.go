package metricfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	expire port.Action = "expire"

	maxLabels  = 128
	maxBuckets = 1000
)

type entry struct {
	Name, Group     string
	Action          port.Action
	Value, Add, Set *float64
	Buckets         []float64
	Labels          map[string]string
}

// readEntry resolves the shorthand, and checks that the action has what it needs.
func readEntry(text []byte) (entry, error) {
	var e entry
	if err := json.Unmarshal(text, &e); err != nil {
		return e, wrongType(err)
	}
	switch {
	case e.Add != nil && e.Set == nil:
		e.Action, e.Value = port.Add, e.Add
	case e.Set != nil && e.Add == nil:
		e.Action, e.Value = port.Set, e.Set
	}
	switch {
	case !e.samples():
	case e.Name == "":
		return e, errors.New(`name is missing: give the metric's, as in {"name": "jobs", "set": 1}`)
	case e.Value == nil:
		return e, fmt.Errorf("value is missing: give the number to %s", e.Action)
	case e.Action == port.Observe && e.Buckets == nil:
		return e, errors.New("buckets is missing: list their upper bounds, or give [] for the usual ones")
	}
	return e, nil
}

func (e entry) samples() bool {
	return e.Action == port.Add || e.Action == port.Set || e.Action == port.Observe
}

// wrongType leaves out the decoder's own text, which may quote a value.
func wrongType(err error) error {
	var key string
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key, _, _ = strings.Cut(strings.ToLower(mismatch.Field), ".")
	}
	switch key {
	case "name", "group", "action":
		return fmt.Errorf("%s has the wrong type: write a string", key)
	case "value", "add", "set":
		return fmt.Errorf("%s has the wrong type: write a finite number, without quotes", key)
	case "buckets":
		return errors.New("buckets has the wrong type: write a list of numbers")
	case "labels":
		return errors.New("labels has the wrong type: write a map of strings, with quotes around numbers")
	}
	return errors.New("not a JSON object: write one object for each entry, with no array around them")
}

// unusable says why no series can be made of an entry, or is empty.
func (e entry) unusable() string {
	switch {
	case e.Action == expire:
		return ""
	case !e.samples() && e.Add != nil:
		return "it has both add and set: keep one"
	case e.Action == "":
		return "it has no action: give add or set a number that is not null, or name an action"
	case !e.samples():
		return "its action is not known: use add, set, observe or expire"
	}
	name := document.Short(e.Name)
	switch {
	case e.Action == port.Add && *e.Value < 0:
		return fmt.Sprintf("the counter %q cannot go down: use set for a gauge", name)
	case len(e.Labels) > maxLabels:
		return fmt.Sprintf("%q has more than %d labels: use fewer", name, maxLabels)
	}
	for label := range e.Labels {
		if label == "" || strings.HasPrefix(label, "__") || label == "le" && e.Action == port.Observe {
			return fmt.Sprintf("a label of %q is empty, starts with __, or is a histogram's le: rename it", name)
		}
	}
	if e.Action != port.Observe {
		return ""
	}
	if len(e.Buckets) > maxBuckets {
		return fmt.Sprintf("%q has more than %d buckets: use fewer", name, maxBuckets)
	}
	for i := 1; i < len(e.Buckets); i++ {
		if e.Buckets[i] <= e.Buckets[i-1] {
			return fmt.Sprintf("the buckets of %q do not rise: sort them, and remove repeats", name)
		}
	}
	return ""
}
