package judge

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
)

// providerClass stands for the kind SecretProviderClass, which each scenario defines anew.
var providerClass = &kinds.Kind{Group: "secrets-store.csi.x-k8s.io", Name: "SecretProviderClass", Plural: "secretproviderclasses"}

func isPodStatus(kind *kinds.Kind) bool {
	return kind.Group == providerClass.Group && kind.Name == "SecretProviderClassPodStatus"
}

// podStatus gives the class that a status is about, and the strings that Reloader hashes for it.
func podStatus(object cluster.Object) (class, versions string) {
	u, ok := object.(*unstructured.Unstructured)
	if !ok {
		return "", ""
	}
	status, _ := u.Object["status"].(map[string]any)
	class, _ = status["secretProviderClassName"].(string)
	objects, _ := status["objects"].([]any)
	parts := []string{"SecretProviderClassName=" + class}
	for _, item := range objects {
		entry, _ := item.(map[string]any)
		id, _ := entry["id"].(string)
		version, _ := entry["version"].(string)
		parts = append(parts, id+"="+version)
	}
	slices.Sort(parts)
	return class, strings.Join(parts, ";")
}

// classes are those that any pod status has named.
func (j *judge) classes() map[kinds.Key]bool {
	found := map[kinds.Key]bool{}
	for _, c := range j.Log {
		if isPodStatus(c.Key.Kind) {
			class, _ := podStatus(c.After)
			found[kinds.Key{Kind: providerClass, Namespace: c.Key.Namespace, Name: class}] = true
		}
	}
	return found
}

// readClass gives a class the content of the pod status that changed last. Only an update of a status
// must count, so any other write to one begins a new era.
func (j *judge) readClass(in *input) {
	if in.read == 0 {
		in.points[0].ignored = in.search
	}
	for _, c := range j.Log[in.read:] {
		if c.Key.Kind.Group != providerClass.Group || c.Key.Namespace != in.Config.Namespace {
			continue
		}
		v := in.at(forever)
		was, before := podStatus(c.Before)
		is, after := podStatus(c.After)
		switch {
		case !isPodStatus(c.Key.Kind) && c.Key.Name == in.Config.Name:
			var annotations map[string]string
			if c.After != nil {
				annotations = c.After.GetAnnotations()
			}
			v = v.counting(j.countsForReloader(in, annotations))
		case is == in.Config.Name && j.selected(c.After.GetLabels()):
			if was != is || before == after {
				v.era++
			}
			v.versions, v.absent = after, false
		case was == in.Config.Name:
			v.era++
		}
		in.add(c.Moment, v)
	}
	in.read = len(j.Log)
}
