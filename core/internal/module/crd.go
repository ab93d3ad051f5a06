package module

import (
	"cmp"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/module/catalog"
)

var crds = port.Resource{Group: "apiextensions.k8s.io", Version: "v1", Plural: "customresourcedefinitions", Kind: "CustomResourceDefinition"}

func (m *Machine) installCRDs(mod *module) step {
	return once(&mod.hasCRDs, func(done func(string)) {
		if mod.CRDProblem != "" {
			done(mod.CRDProblem)
			return
		}
		each(m, mod.CRDs, func(crd catalog.CRD, done func(string)) {
			m.installCRD(mod, definition{crd, m.settings.Labels}, 1, func(problem string) {
				if problem != "" {
					problem = crd.File + ": " + problem
				}
				done(problem)
			})
		})(done)
	})
}

// installCRD reads the live one, and makes the one write that brings it closer, until it needs none.
func (m *Machine) installCRD(mod *module, d definition, attempt int, done func(string)) {
	ref := port.Ref{Resource: crds, Name: d.Name}
	m.box.Add(port.Get{Call: call(m, ref, d.project, func(in port.Answered) {
		next, _ := in.Object.View.(crdWrite)
		absent := retry.Is(in.Failure, port.NotFound)
		if absent {
			next.object = d.object()
		}
		switch {
		case m.stopped || next.object == nil:
			done(cmp.Or(next.problem, problemOf(in.Failure)))
			return
		case m.dryRun():
			m.box.Notef(port.Info, "WouldApplyCRD", ref, "module %s has it in %s", mod.Name, d.File)
			done("")
			return
		}
		header := call(m, ref, nil, func(in port.Answered) {
			m.kindsChanged = true
			if attempt < maxConflicts && (retry.Is(in.Failure, port.Conflict) || in.Failure == nil && next.subresource != "") {
				m.installCRD(mod, d, attempt+1, done)
				return
			}
			if in.Failure == nil && next.subresource != "" {
				done("its stored versions keep coming back; check what else writes it")
				return
			}
			if in.Failure == nil {
				m.box.Notef(port.Info, "CRDApplied", ref, "module %s has it in %s", mod.Name, d.File)
			}
			done(problemOf(in.Failure))
		})
		if absent {
			m.box.Add(port.Create{Call: header, Object: next.object})
		} else {
			m.box.Add(port.Update{Call: header, Object: next.object, Subresource: next.subresource})
		}
	})})
}

type definition struct {
	catalog.CRD
	labels map[string]string
}

// crdWrite has no object if the live one is right, or cannot be made so.
type crdWrite struct {
	problem     string
	object      *unstructured.Unstructured
	subresource string
}

// Projected implements [port.View].
func (crdWrite) Projected() {}

func (d definition) object() *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	_ = o.UnmarshalJSON(d.JSON) // The catalog has checked it.
	delete(o.Object, "status")
	o.SetResourceVersion("")
	o.SetUID("")
	o.SetLabels(united(o.GetLabels(), d.labels))
	return o
}

// project keeps the live conversion, which a hook or an injector may have set, and others' labels and annotations.
func (d definition) project(object runtime.Object) port.View {
	live, ok := object.(*unstructured.Unstructured)
	if !ok {
		return nil
	}
	want, next := d.object(), live.DeepCopy()
	stored, _, _ := unstructured.NestedStringSlice(live.Object, "status", "storedVersions")
	declared := specOf(want).Versions
	undeclared := func(name string) bool {
		return !slices.ContainsFunc(declared, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == name })
	}
	for _, v := range specOf(live).Versions {
		if v.Storage && undeclared(v.Name) {
			return crdWrite{problem: "the cluster stores its objects as " + v.Name + ", which the file lacks; keep that version, with storage: false, until they are migrated"}
		}
	}
	kept := slices.DeleteFunc(slices.Clone(stored), undeclared)
	if len(kept) < len(stored) {
		_ = unstructured.SetNestedStringSlice(next.Object, kept, "status", "storedVersions") // It was read from there.
		return crdWrite{object: next, subresource: "status"}
	}
	next.Object["spec"] = want.Object["spec"]
	if conversion, found, _ := unstructured.NestedMap(live.Object, "spec", "conversion"); found {
		_ = unstructured.SetNestedMap(next.Object, conversion, "spec", "conversion") // The server judges a spec that is no map.
	}
	next.SetLabels(united(live.GetLabels(), want.GetLabels()))
	next.SetAnnotations(united(live.GetAnnotations(), want.GetAnnotations()))
	if equality.Semantic.DeepEqual(specOf(next), specOf(live)) &&
		maps.Equal(next.GetLabels(), live.GetLabels()) && maps.Equal(next.GetAnnotations(), live.GetAnnotations()) {
		return crdWrite{}
	}
	return crdWrite{object: next}
}

// specOf has the server's defaults. What does not convert counts as a difference, for the server to refuse.
func specOf(o *unstructured.Unstructured) apiextensionsv1.CustomResourceDefinitionSpec {
	var crd apiextensionsv1.CustomResourceDefinition
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &crd)
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&crd)
	return crd.Spec
}

// united is nil if both are empty. The second wins.
func united(a, b map[string]string) map[string]string {
	if len(a)+len(b) == 0 {
		return nil
	}
	all := make(map[string]string, len(a)+len(b))
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}
