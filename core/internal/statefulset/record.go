package statefulset

import (
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/internal/quarks"
)

// record is the annotation that says what a StatefulSet was made from.
type record struct {
	// Build is a digest of all that an update sets, and Template one of the pod template alone.
	Build    string `json:"build"`
	Template string `json:"template"`
	// Kept is the essence of a pod spec of quarks-statefulset's that stands in for that template.
	Kept string `json:"kept,omitempty"`
	// Unnumbered is a first ordinal that quarks-statefulset had dropped. To apply it would replace every pod and its claims.
	Unnumbered *int32 `json:"unnumbered,omitempty"`
	// OwnedClaims says that it has had whenDeleted: Delete. The claims of pods that had gone by then name it as their owner for good.
	OwnedClaims bool `json:"ownedClaims,omitempty"`
	// Secrets are the versions that were chosen for the spec and labels with the digest Inputs.
	Inputs  string   `json:"inputs,omitempty"`
	Secrets versions `json:"secrets,omitempty"`
	keys
}

// keys are those that davit has set, and so removes when they are no longer wanted. All others are someone else's.
type keys struct {
	Labels         []string `json:"labels,omitempty"`
	Annotations    []string `json:"annotations,omitempty"`
	PodLabels      []string `json:"podLabels,omitempty"`
	PodAnnotations []string `json:"podAnnotations,omitempty"`
}

// parseRecord is nil for a StatefulSet that davit has not written.
func parseRecord(text string) *record {
	var r record
	if json.Unmarshal([]byte(text), &r) != nil || r.Template == "" {
		return nil
	}
	return &r
}

func (r *record) encode() string {
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// lastingKeys are generated, and wanted for as long as a StatefulSet exists, so a record need not list them.
var lastingKeys = []string{quarks.LabelName, quarks.LabelZoneIndex, quarks.LabelZoneName, quarks.AnnotationZones, quarks.AnnotationCanaryEnabled}

func keysOf(all map[string]string) []string {
	return slices.DeleteFunc(sorted(all), func(key string) bool { return slices.Contains(lastingKeys, key) })
}

// draft is as much of a zone's wanted StatefulSet as it takes to see whether the live one needs a write.
type draft struct {
	record
	metadata
	selector               map[string]string
	replicas, firstOrdinal int32
	spec, claims           string // essences
	references             consume.References
}

// metadata is that of a StatefulSet and of its pod template.
type metadata struct{ labels, annotations, podLabels, podAnnotations map[string]string }

func metadataOf(set *appsv1.StatefulSet) metadata {
	return metadata{set.Labels, set.Annotations, set.Spec.Template.Labels, set.Spec.Template.Annotations}
}

func draftOf(set *appsv1.StatefulSet) *draft {
	pod := &set.Spec.Template
	return &draft{
		record: record{
			Build: fingerprint(set.Labels, set.Annotations, pod, mutableFields(set)), Template: fingerprint(pod), OwnedClaims: deletesClaims(set),
			keys: keys{keysOf(set.Labels), keysOf(set.Annotations), keysOf(pod.Labels), keysOf(pod.Annotations)},
		},
		metadata: metadataOf(set), selector: set.Spec.Selector.MatchLabels, replicas: *set.Spec.Replicas,
		firstOrdinal: ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start,
		spec:         essence(&pod.Spec, nil), claims: claimsEssence(set.Spec.VolumeClaimTemplates), references: consume.Pod(&pod.Spec),
	}
}

func deletesClaims(set *appsv1.StatefulSet) bool {
	policy := set.Spec.PersistentVolumeClaimRetentionPolicy
	return policy != nil && policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

// mutableFields are those of the spec that an update may change, the pod template aside. An unset one is nil.
func mutableFields(set *appsv1.StatefulSet) fields {
	spec, out := untyped(&set.Spec), fields{}
	for _, name := range []string{"replicas", "updateStrategy", "minReadySeconds", "ordinals", "revisionHistoryLimit", "persistentVolumeClaimRetentionPolicy"} {
		out[name] = spec[name]
	}
	return out
}
