// Package metricfile reads the operations on series that a hook writes to METRICS_PATH.
package metricfile

import (
	"fmt"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	maxSize    = 16 << 20
	maxEntries = 100_000
)

// Parse reads a stream of JSON objects, and gives the groups that they name, in the order of first mention.
// An entry with no group is in the one that has the hook's name, and with accumulate it adds to what that holds.
// A warning stands for an entry that was skipped. After an error nothing is to be applied.
func Parse(hook string, data []byte, accumulate bool) (groups []port.Publish, warnings []string, err error) {
	if len(data) > maxSize {
		return nil, nil, fmt.Errorf("its metrics file is larger than %d MiB: report fewer series", maxSize>>20)
	}
	var faults, skipped document.Faults
	file := grouping{hook: hook, accumulate: accumulate, places: map[string]int{}}
	count := 0
	for raw, err := range document.JSON(data) {
		if err != nil {
			faults.Add(err)
			break
		}
		if count++; count > maxEntries {
			return nil, nil, fmt.Errorf("its metrics file has more than %d entries: report fewer series", maxEntries)
		}
		e, err := readEntry(raw.Text)
		if err != nil {
			faults.Add(fmt.Errorf("line %d: %w", raw.Line, err))
		} else if why := e.unusable(); why != "" {
			skipped.Add(fmt.Errorf("line %d: skipped, since %s", raw.Line, why))
		} else {
			file.add(e)
		}
	}
	if err := faults.Err(); err != nil {
		return nil, nil, fmt.Errorf("its metrics file: %w", err)
	}
	for _, warning := range skipped.List() {
		warnings = append(warnings, "its metrics file: "+warning.Error())
	}
	return file.groups, warnings, nil
}

type grouping struct {
	hook       string
	accumulate bool
	groups     []port.Publish
	places     map[string]int
}

func (g *grouping) add(e entry) {
	name := e.Group
	if name == "" {
		name = g.hook
	}
	place, known := g.places[name]
	if !known {
		place = len(g.groups)
		g.places[name] = place
		g.groups = append(g.groups, port.Publish{Group: name, Keep: g.accumulate})
	}
	group := &g.groups[place]
	group.Keep = group.Keep && e.Group == ""
	if e.Action == expire {
		group.Samples, group.Keep = nil, false
		return
	}
	sample := port.Sample{Name: e.Name, Labels: e.Labels, Action: e.Action, Value: *e.Value}
	if sample.Labels == nil {
		sample.Labels = map[string]string{}
	}
	sample.Labels["hook"] = g.hook
	if e.Action == port.Observe {
		sample.Buckets = e.Buckets
	}
	group.Samples = append(group.Samples, sample)
}
