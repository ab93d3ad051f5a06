// Package quarks is the QuarksStatefulSet API: its names, its types, its CRD, and what admission does to
// pods and StatefulSets. It does no I/O, so the core, the webhooks and the simulator all share it.
package quarks

// The names of the resource.
const (
	Group      = "quarks.cloudfoundry.org"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
	Kind       = "QuarksStatefulSet"
	Plural     = "quarksstatefulsets"
	ShortName  = "qsts"
	CRDName    = Plural + "." + Group
)

// The labels.
const (
	// LabelMonitored is on a namespace, and holds the id of the operator that serves it.
	LabelMonitored = Group + "/monitored"
	// LabelName holds the name of the StatefulSet, and not that of its owner.
	LabelName      = Group + "/quarks-statefulset-name"
	LabelZoneIndex = Group + "/az-index"
	LabelZoneName  = Group + "/az-name"

	LabelPodOrdinal = Group + "/pod-ordinal"
	LabelPodActive  = Group + "/pod-active"

	LabelSecretKind    = Group + "/secret-kind"
	LabelSecretVersion = Group + "/secret-version"
)

// The values of labels.
const (
	DefaultMonitoredID = "default"
	Active             = "active"
	VersionedSecret    = "versionedSecret"
)

// The annotations of a StatefulSet.
const (
	AnnotationZones   = Group + "/zones"
	AnnotationVersion = Group + "/version"

	AnnotationCanaryEnabled = Group + "/canary-rollout-enabled"
	// AnnotationState holds a [State].
	AnnotationState = Group + "/canary-rollout"
	// AnnotationStartTime is in Unix seconds. The two limits count from it.
	AnnotationStartTime   = Group + "/update-start-time"
	AnnotationCanaryLimit = Group + "/canary-watch-time-ms"
	AnnotationUpdateLimit = Group + "/update-watch-time-ms"
	// AnnotationLastReconcile puts a rollout off while it is young.
	AnnotationLastReconcile = Group + "/last-reconcile"

	// AnnotationBuild records what davit last made the StatefulSet from.
	AnnotationBuild = "davit.dev/build"
	// AnnotationConfigs holds keyed digests of the configs that the pods read, under updateOnConfigChange.
	AnnotationConfigs = "davit.dev/config-digests"
	// AnnotationConfigTrigger is on the pod template, from the first change of a config on.
	AnnotationConfigTrigger = "davit.dev/config-trigger"
)

// The annotations of a QuarksStatefulSet. Each is "true" or "false", and overrides the operator's flag.
const (
	AnnotationRollInTurn  = "davit.dev/roll-in-turn"
	AnnotationMergeBursts = "davit.dev/merge-bursts"
)

// The node labels that are compared with a zone's name when the spec names none.
const (
	LegacyZoneLabel = "failure-domain.beta.kubernetes.io/zone"
	ZoneLabel       = "topology.kubernetes.io/zone"
)

// State is how far a canary rollout has come.
type State string

// The states.
const (
	Pending       State = "Pending"
	Canary        State = "Canary"
	CanaryUpscale State = "CanaryUpscale"
	Rollout       State = "Rollout"
	Done          State = "Done"
	Failed        State = "Failed"
)

// Open reports whether the rollout has steps left to take.
func (s State) Open() bool { return s == Pending || s == Canary || s == CanaryUpscale || s == Rollout }
