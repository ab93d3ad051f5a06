apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: quarksstatefulsets.quarks.cloudfoundry.org
spec:
  group: quarks.cloudfoundry.org
  scope: Namespaced
  names:
    kind: QuarksStatefulSet
    listKind: QuarksStatefulSetList
    plural: quarksstatefulsets
    singular: quarksstatefulset
    shortNames: [qsts]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: boolean, jsonPath: .status.ready}
        - {name: Rollout, type: string, jsonPath: .status.rollout}
        - {name: Version, type: integer, jsonPath: .status.version}
        - {name: Spec, type: string, jsonPath: '.status.conditions[?(@.type=="Applied")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Observed, type: integer, priority: 1, jsonPath: .status.observedGeneration}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="RolledOut")].message'}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            A QuarksStatefulSet runs one StatefulSet in each of its zones, rolls changes out behind a canary pod,
            and labels the pods that its probes find active. It is served only in namespaces that have the label
            quarks.cloudfoundry.org/monitored with the operator's id.
          properties:
            spec:
              type: object
              description: What to run, and where.
              required: [template]
              properties:
                template:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: >-
                    A whole StatefulSet, of which each zone gets a copy. Every field of apps/v1 may be used;
                    see "kubectl explain statefulset". The name, the selector and the partition are the operator's.
                  properties:
                    metadata:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: >-
                        Labels and annotations for each StatefulSet. The annotations
                        quarks.cloudfoundry.org/canary-watch-time-ms and quarks.cloudfoundry.org/update-watch-time-ms
                        limit, in milliseconds, the time for the canary pod and for the whole rollout.
                    spec:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The spec of each StatefulSet; see "kubectl explain statefulset.spec".
                      properties:
                        replicas:
                          type: integer
                          description: The number of pods in each zone. The default is 1.
                        serviceName:
                          type: string
                          description: The Service that gives the pods their DNS names. The operator does not create it.
                        template:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: >-
                            The pod template. A change to it starts a canary rollout. Each container also gets KUBE_AZ,
                            BOSH_AZ and CF_OPERATOR_AZ with the zone's name, and AZ_INDEX with its position from 1.
                        volumeClaimTemplates:
                          type: array
                          description: The claims of each pod. An edit reaches only StatefulSets that are created later.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                updateOnConfigChange:
                  type: boolean
                  description: >-
                    Starts a canary rollout when a ConfigMap or Secret that the pods read changes, or when a
                    versioned Secret gets a new version. The default is false.
                zones:
                  type: array
                  description: >-
                    The zones to run in. The one at position i, from 0, gets the StatefulSet NAME-zi. Add and remove
                    zones only at the end, since a StatefulSet cannot move. Without zones there is one StatefulSet, NAME.
                  items:
                    type: string
                zoneNodeLabel:
                  type: string
                  description: >-
                    The node label that holds the zone's name. By default a node may have either
                    failure-domain.beta.kubernetes.io/zone or topology.kubernetes.io/zone.
                injectReplicasEnv:
                  type: boolean
                  description: >-
                    Gives each container REPLICAS, the number of pods in its zone, so that scaling replaces every pod.
                    The default is true.
                activePassiveProbes:
                  type: object
                  description: >-
                    A probe for each container name. A ready pod that passes all of them gets the label
                    quarks.cloudfoundry.org/pod-active=active, and loses it when one fails. Any number of pods may be active.
                  additionalProperties:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      exec:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: What to run in the container. No other sort of probe is supported.
                        properties:
                          command:
                            type: array
                            description: The program and its arguments, run without a shell. Exit status 0 passes.
                            items:
                              type: string
                      periodSeconds:
                        type: integer
                        description: The pause between the end of one run and the next. The default is 30.
                      timeoutSeconds:
                        type: integer
                        description: A run that takes longer fails. The default is the period.
            status:
              type: object
              description: What the operator last saw.
              properties:
                ready:
                  type: boolean
                  description: Whether each zone's StatefulSet has all its pods ready, at whatever revision.
                lastReconcile:
                  type: string
                  nullable: true
                  description: When the last window began in which edits are merged. It lasts 10 seconds.
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation that this status is about.
                version:
                  type: integer
                  format: int64
                  description: The greatest quarks.cloudfoundry.org/version that its StatefulSets have had.
                rollout:
                  type: string
                  description: >-
                    Failed if any zone's rollout has failed, and otherwise the state of the zone that is furthest behind:
                    Pending, CanaryUpscale, Canary, Rollout or Done.
                conditions:
                  type: array
                  description: >-
                    Ready is the same as the field. Applied says whether the StatefulSets are made from the spec as it
                    stands, and if not, why. RolledOut says that they are, and that every rollout is Done.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string, description: "Ready, Applied or RolledOut."}
                      status: {type: string, description: True or False.}
                      reason: {type: string, description: "The cause, in one word."}
                      message: {type: string, description: "The cause and, where there is one, the fix."}
                      observedGeneration: {type: integer, format: int64, description: The generation that it is about.}
                      lastTransitionTime: {type: string, format: date-time, description: When its status last changed.}
