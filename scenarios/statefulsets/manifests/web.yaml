apiVersion: quarks.cloudfoundry.org/v1alpha1
kind: QuarksStatefulSet
metadata: {name: web}
spec:
  template:
    spec:
      replicas: 3
      template:
        spec:
          containers: [{name: main, image: "web:1"}]
