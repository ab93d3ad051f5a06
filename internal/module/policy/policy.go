// Package policy holds the rules that a preview of an edit must share with the core: which flag counts, and which labels objects get.
package policy

import (
	"maps"
	"slices"
	"strconv"
)

// The sources that enable modules, as addon-operator names them.
const (
	Static    = "Static"
	Dynamic   = "DynamicallyEnabled"
	ConfigMap = "KubeConfig"
	Script    = "ScriptEnabled"
)

// Sources are those in use, the weakest first. None stands for all four.
type Sources []string

// Has reports whether the source is in use.
func (s Sources) Has(source string) bool { return len(s) == 0 || slices.Contains(s, source) }

// Flags are the opinions about one module. Nil is none.
type Flags struct{ Static, Dynamic, ConfigMap *bool }

// Decide follows the last source that has an opinion about the module with that key. A script may still veto.
func (s Sources) Decide(key string, flags Flags) (on bool, why string) {
	if len(s) == 0 {
		s = Sources{Static, Dynamic, ConfigMap}
	}
	for _, source := range slices.Backward(s) {
		var flag *bool
		var where string
		switch source {
		case Static:
			flag, where = flags.Static, "a values.yaml"
		case Dynamic:
			flag, where = flags.Dynamic, "a global hook"
		case ConfigMap:
			flag, where = flags.ConfigMap, "the ConfigMap"
		}
		if flag != nil {
			return *flag, where + " sets " + key + "Enabled to " + strconv.FormatBool(*flag)
		}
	}
	return false, "nothing sets " + key + "Enabled"
}

// MaintenanceLabel is on a release, and during maintenance on its objects.
const MaintenanceLabel = "maintenance.deckhouse.io/no-resource-reconciliation"

// ObjectLabels are those of a release's objects, given the ones that the user has asked for.
func ObjectLabels(asked map[string]string, maintenance bool) map[string]string {
	labels := map[string]string{"heritage": "addon-operator"}
	if maps.Copy(labels, asked); maintenance {
		labels[MaintenanceLabel] = ""
	}
	return labels
}
