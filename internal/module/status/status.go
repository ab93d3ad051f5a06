// Package status is what the core tells the status routes and the debug socket about modules. Its values are immutable.
package status

import (
	"time"

	"github.com/davit-operator/davit/core/port"
	hookstatus "github.com/davit-operator/davit/internal/hook/status"
	"github.com/davit-operator/davit/internal/module/catalog"
	"github.com/davit-operator/davit/internal/module/values"
)

// Status is the state of the modules at one moment.
type Status struct {
	// StandingBy says that another process holds the Lease. Leader is its identity, if that is known. Nothing else is set then.
	StandingBy bool
	Leader     string

	// Started and Converged are about the first converge. Tasks counts the converge work that is left.
	Started, Converged bool
	Tasks              int
	// Problems are those of no single module: with the ConfigMap, a global hook, the purge.
	Problems []string
	Queues   []hookstatus.Queue

	// ConfigMap is the data of the newest well-formed one.
	ConfigMap   map[string]string
	Global      *values.Section
	GlobalHooks []hookstatus.Hook
	Modules     []Module // in module order
}

// Module is one, enabled or not.
type Module struct {
	*catalog.Module
	// Section is its values as they are now.
	Section *values.Section
	// On is the result of the last evaluation. Dynamic is the flag that a global hook has set, or nil.
	On          bool
	Dynamic     *bool
	Maintenance bool
	State       State
	// Why is what made it disabled, what it waits for or what has failed. It may be empty.
	Why      string
	Failures int
	RetryAt  time.Time // or zero
	// Invalid is what is wrong with its section of the ConfigMap, which is then not in force.
	Invalid string
	// Revision is that of its release as last seen, or zero.
	Revision int
	// Render is the request that renders its chart with these values. It is zero without a chart.
	Render port.Helm
	// Snapshots has its hooks, once they are registered.
	Snapshots []hookstatus.Hook
	// Monitored says that Objects, those of its release, are followed.
	Monitored bool
	Objects   []port.Ref
	Drifted   []Drifted
}

// State is how far a module has come.
type State string

// The states.
const (
	Disabled State = "Disabled"
	Waiting  State = "Waiting"
	Running  State = "Running"
	Failing  State = "Failing"
	Deleting State = "Deleting"
	Ready    State = "Ready"
)

// Drifted is an object that differs from the chart's.
type Drifted struct {
	Object port.Ref
	Absent bool
	Fields []string
}
