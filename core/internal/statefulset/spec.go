package statefulset

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	apijson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

const (
	maxZones = 100
	// maxName leaves room for the hash that Kubernetes appends in the label controller-revision-hash.
	maxName = 52
	// maxQuantity bounds the length of one, since the time to parse it grows much faster.
	maxQuantity = 64
)

// objectView is the projection of a QuarksStatefulSet.
type objectView struct {
	generation int64
	deleting   bool
	status     quarks.Status

	spec   quarks.Spec
	inputs string // a digest of the spec and the labels
	// invalid says why nothing can be built, with the fix. The fields below may then be incomplete.
	invalid     string
	inTurn      *bool
	mergeBursts *bool
	sets        []string // the names of the StatefulSets that it wants
	references  consume.References
	secrets     []string // the names that may be those of versioned Secrets, sorted
	probes      string   // a digest; empty for none
	badProbes   bool
}

// Projected implements [port.View].
func (*objectView) Projected() {}

func (v *objectView) followsConfigs() bool {
	return v.spec.UpdateOnConfigChange && len(v.references) > 0
}

func projectObject(object runtime.Object) port.View {
	o, ok := object.(*unstructured.Unstructured)
	if !ok {
		return nil
	}
	v := &objectView{generation: o.GetGeneration(), deleting: o.GetDeletionTimestamp() != nil}
	v.inputs = fingerprint(o.Object["spec"], o.GetLabels())
	_ = decode(o.Object["status"], &v.status) // What cannot be read is written anew.
	unreadable := decodeSpec(o.Object["spec"], &v.spec)
	if unreadable != nil { // The probes go on if the fault is elsewhere.
		spec, _ := o.Object["spec"].(fields)
		v.spec, v.invalid = quarks.Spec{}, unreadable.Error()
		if v.badProbes = decode(spec["activePassiveProbes"], &v.spec.ActivePassiveProbes) != nil; v.badProbes {
			return v
		}
	}
	problems := checkProbes(&v.spec)
	if v.badProbes = len(problems) > 0; len(v.spec.ActivePassiveProbes) > 0 {
		v.probes = fingerprint(v.spec.ActivePassiveProbes)
	}
	if unreadable != nil {
		return v
	}
	problems = slices.Concat(checkZones(o.GetName(), &v.spec), checkTemplate(&v.spec), problems)
	v.inTurn = readSwitch(o, quarks.AnnotationRollInTurn, &problems)
	v.mergeBursts = readSwitch(o, quarks.AnnotationMergeBursts, &problems)
	if len(problems) > 0 {
		v.invalid = summary(problems, "; also, ")
		return v
	}
	for i := range max(len(v.spec.Zones), 1) {
		v.sets = append(v.sets, setName(o.GetName(), &v.spec, i))
	}
	pod := &v.spec.Template.Spec.Template.Spec
	v.references, v.secrets = consume.Pod(pod), versionedNames(pod)
	return v
}

func decode(value, into any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return apijson.Unmarshal(encoded, into)
}

func decodeSpec(value any, spec *quarks.Spec) error {
	if path := hugeQuantity(value, "spec", false); path != "" {
		return fmt.Errorf("%s has an exponent of more than three digits, or more than %d characters; write a quantity such as 500m or 2Gi", path, maxQuantity)
	}
	err := decode(value, spec)
	if err == nil {
		return nil
	}
	// The standard decoder names the field. Its own message may quote the value.
	encoded, _ := json.Marshal(value)
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(json.Unmarshal(encoded, &quarks.Spec{}), &wrong) {
		kind, _, _ := strings.Cut(wrong.Value, " ")
		return fmt.Errorf("spec.%s cannot be this %s; write a value of type %s, as \"kubectl explain statefulset\" describes", wrong.Field, kind, wrong.Type)
	}
	return fmt.Errorf("spec.template is no StatefulSet: %w; correct that value", err)
}

var quantityFields = []string{"requests", "limits", "overhead", "sizeLimit", "divisor", "capacity", "allocatedResources"}

// hugeExponent matches the quantities that take minutes to parse.
var hugeExponent = regexp.MustCompile(`^\s*[-+]?[0-9.]*[eE][-+]?[0-9]{4,}\s*$`)

// hugeQuantity finds the path of one, or is empty.
func hugeQuantity(value any, path string, quantity bool) string {
	switch v := value.(type) {
	case string:
		if quantity && (len(v) > maxQuantity || hugeExponent.MatchString(v)) {
			return path
		}
	case []any:
		for i, item := range v {
			if found := hugeQuantity(item, fmt.Sprintf("%s[%d]", path, i), quantity); found != "" {
				return found
			}
		}
	case map[string]any:
		for _, key := range sorted(v) {
			if !quantity && (key == "metadata" || key == "volumeAttributes" || key == "options") {
				continue // Users choose the keys in these.
			}
			holds := slices.ContainsFunc(quantityFields, func(field string) bool { return strings.EqualFold(field, key) })
			if found := hugeQuantity(v[key], path+"."+key, quantity || holds); found != "" {
				return found
			}
		}
	}
	return ""
}

func checkZones(name string, spec *quarks.Spec) (problems []string) {
	if len(spec.Zones) > maxZones {
		return []string{fmt.Sprintf("spec.zones has %d entries; name at most %d", len(spec.Zones), maxZones)}
	}
	for i, zone := range spec.Zones {
		switch first := slices.Index(spec.Zones, zone); {
		case zone == "":
			problems = append(problems, fmt.Sprintf("spec.zones[%d] is empty; name the zone, or remove the entry", i))
		case len(validation.IsValidLabelValue(zone)) > 0:
			problems = append(problems, fmt.Sprintf("spec.zones[%d] cannot be the value of a label; spell it as the nodes' label does", i))
		case first < i:
			problems = append(problems, fmt.Sprintf("spec.zones[%d] repeats %q from spec.zones[%d]; name each zone once", i, zone, first))
		}
	}
	if len(spec.Zones) > 0 && spec.ZoneNodeLabel != "" && len(validation.IsQualifiedName(spec.ZoneNodeLabel)) > 0 {
		problems = append(problems, "spec.zoneNodeLabel cannot be the key of a label; write one such as "+quarks.ZoneLabel)
	}
	if longest := setName(name, spec, max(len(spec.Zones), 1)-1); len(longest) > maxName {
		problems = append(problems, fmt.Sprintf("the StatefulSet's name would have %d characters, and one with more than %d "+
			"gets no pods; choose a shorter name", len(longest), maxName))
	}
	return problems
}

func checkTemplate(spec *quarks.Spec) (problems []string) {
	set := &spec.Template.Spec
	if ptr.Deref(set.Replicas, 1) < 0 {
		problems = append(problems, "spec.template.spec.replicas is negative; write 0 or more")
	}
	if len(set.Template.Spec.Containers) == 0 {
		problems = append(problems, "spec.template.spec.template.spec.containers is empty; spec.template is a whole StatefulSet, with the pod template in its spec")
	}
	return problems
}

func checkProbes(spec *quarks.Spec) (problems []string) {
	for _, container := range sorted(spec.ActivePassiveProbes) {
		switch p, path := spec.ActivePassiveProbes[container], "spec.activePassiveProbes."+container; {
		case len(validation.IsDNS1123Label(container)) > 0:
			problems = append(problems, "spec.activePassiveProbes has a key that cannot be the name of a container; name the one to run the probe in")
		case p.Exec == nil || len(p.Exec.Command) == 0:
			problems = append(problems, path+" has no exec.command; give it one, since no other sort of probe is supported")
		case p.PeriodSeconds < 0 || p.TimeoutSeconds < 0:
			problems = append(problems, path+" has a negative number of seconds; write a positive one, or none")
		}
	}
	return problems
}

func readSwitch(o *unstructured.Unstructured, annotation string, problems *[]string) *bool {
	switch value := strings.ToLower(o.GetAnnotations()[annotation]); value {
	case "":
	case "true", "false":
		return ptr.To(value == "true")
	default:
		*problems = append(*problems, "the annotation "+annotation+` is neither "true" nor "false"; write one of them, or remove it`)
	}
	return nil
}

// summary joins the first few items, and counts the rest.
func summary(items []string, separator string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s (and %d more)", strings.Join(items[:shown], separator), len(items)-shown)
}
