package quarks

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Spec is the spec of a QuarksStatefulSet. crd.yaml describes each field.
type Spec struct {
	Template             appsv1.StatefulSet      `json:"template"`
	UpdateOnConfigChange bool                    `json:"updateOnConfigChange,omitempty"`
	Zones                []string                `json:"zones,omitempty"`
	ZoneNodeLabel        string                  `json:"zoneNodeLabel,omitempty"`
	ActivePassiveProbes  map[string]corev1.Probe `json:"activePassiveProbes,omitempty"`
	InjectReplicasEnv    *bool                   `json:"injectReplicasEnv,omitempty"`
}

// Status is the status of a QuarksStatefulSet. crd.yaml describes each field.
type Status struct {
	LastReconcile      string             `json:"lastReconcile,omitempty"`
	Ready              bool               `json:"ready"`
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Version            int64              `json:"version,omitempty"`
	Rollout            State              `json:"rollout,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

// The types of the conditions.
const (
	// ConditionReady says the same as [Status.Ready].
	ConditionReady = "Ready"
	// ConditionApplied is true while the StatefulSets are made from the spec as it stands. Bad input shows here.
	ConditionApplied = "Applied"
	// ConditionRolledOut is true once the spec is applied and every rollout is [Done].
	ConditionRolledOut = "RolledOut"
)
