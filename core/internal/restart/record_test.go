package restart

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/davit-operator/davit/core/port"

	"github.com/davit-operator/davit/core/internal/digest"
)

// FuzzRecord demands that a machine comes to rest, after at most one restart, whatever record it finds.
func FuzzRecord(f *testing.F) {
	key := digest.Key("0123456789abcdef")
	for _, raw := range []string{
		``, `null`, `[]`, `{"v":2}`, `{"v":1,"key":"KEY"}`,
		`{"v":1,"key":"KEY","configs":{"configmap/app":null,"":{"":""}}}`,
		`{"v":1,"key":"KEY","configs":{"configmap/app":{"env:*":"?"}}}`,
		`{"v":1,"key":"KEY","trigger":"x/1","replaced":"ab","configs":{"configmap/app":{"env:*":"00.123"},"secret/old":{"k~":".."}}}`,
	} {
		raw = strings.ReplaceAll(raw, "KEY", newDigester(key).ID)
		f.Add(raw, true)
		f.Add(raw, false)
	}
	f.Fuzz(func(t *testing.T, raw string, rolling bool) {
		g := NewWithT(t)
		if r := parseRecord(raw); r != nil {
			g.Expect(parseRecord(r.encode())).To(Equal(r))
		}
		web := &appsv1.Deployment{Status: appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: int32(1 + bit(rolling)), UpdatedReplicas: 1, AvailableReplicas: 1}}
		web.Generation, web.Annotations = 1, map[string]string{optInAnnotation: "true", recordAnnotation: raw}
		web.Spec.Template.Spec.Containers = []corev1.Container{{EnvFrom: []corev1.EnvFromSource{
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "app"}}}}}}
		seen := func() port.Object {
			return port.Object{Namespace: "shop", Name: "web", Version: strconv.FormatInt(web.Generation, 10), View: newProjector(&Settings{}).workloads(Kind{Resource: deployments})(web)}
		}
		objects := map[string][]port.Object{
			"configmaps":  {{Namespace: "shop", Name: "app", Version: "1", View: contentOf(map[string]string{"k": "v"})}},
			"deployments": {seen()},
		}

		m := New(Name, Settings{GracePeriod: time.Second, MaxDelay: time.Minute, CompareVersions: true})
		now, inputs, restarts := time.Unix(1000, 0), []port.Input{port.Start{}}, 0
		for steps := 0; len(inputs) > 0; steps++ {
			g.Expect(steps).To(BeNumerically("<", 100), "the machine does not come to rest")
			for _, effect := range m.Step(now, inputs[0]) {
				switch e := effect.(type) {
				case port.Get:
					inputs = append(inputs, port.Answered{ID: e.ID, Object: port.Object{View: key}})
				case port.List:
					inputs = append(inputs, port.Listed{ID: e.ID, Version: "1", Objects: objects[e.Target.Resource.Plural]})
				case port.Watch:
					inputs = append(inputs, port.Opened{ID: e.ID})
				case port.Create:
					inputs = append(inputs, port.Answered{ID: e.ID})
				case port.Patch:
					g.Expect(json.Unmarshal(e.Body, web)).To(Succeed())
					web.Generation++
					restarts += bit(strings.Contains(string(e.Body), `"spec":{`))
					inputs = append(inputs, port.Answered{ID: e.ID, Object: seen()})
				}
			}
			inputs = inputs[1:]
			if at, ok := m.NextWake(); ok && len(inputs) == 0 {
				now, inputs = at, []port.Input{port.Tick{}}
			}
		}
		g.Expect(restarts).To(BeNumerically("<=", 1))
		g.Expect(m.Pending()).To(BeEmpty())
		g.Expect(parseRecord(web.Annotations[recordAnnotation])).To(HaveField("Configs", HaveKey("configmap/app")))
	})
}
