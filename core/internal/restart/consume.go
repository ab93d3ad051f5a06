package restart

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// referencesOf lists what the containers of a pod consume, sorted and without repeats.
// Image pull secrets and volume credentials do not count: running containers never see them.
func referencesOf(spec *corev1.PodSpec) []reference {
	var refs references
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			refs.addEnvironment(&containers[i])
			for _, mount := range containers[i].VolumeMounts {
				v := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
				if v >= 0 {
					refs.addVolume(&spec.Volumes[v], subPathOf(mount))
				}
			}
		}
	}
	return sortReferences(refs)
}

type references []reference

func (refs *references) add(r reference, optional *bool) {
	if ptr.Deref(optional, false) {
		r.need = needNothing
	}
	if r.config.name != "" && (!r.unread || r.need != needNothing) {
		*refs = append(*refs, r)
	}
}

func (refs *references) addEnvironment(c *corev1.Container) {
	for _, from := range c.EnvFrom {
		if s := from.ConfigMapRef; s != nil {
			refs.add(reference{config: configName{name: s.Name}, env: true}, s.Optional)
		}
		if s := from.SecretRef; s != nil {
			refs.add(reference{config: configName{kind: secret, name: s.Name}}, s.Optional)
		}
	}
	for _, variable := range c.Env {
		if variable.ValueFrom == nil {
			continue
		}
		if s := variable.ValueFrom.ConfigMapKeyRef; s != nil {
			refs.add(reference{config: configName{name: s.Name}, key: s.Key, env: true}, s.Optional)
		}
		if s := variable.ValueFrom.SecretKeyRef; s != nil {
			refs.add(reference{config: configName{kind: secret, name: s.Name}, key: s.Key}, s.Optional)
		}
	}
}

func (refs *references) addVolume(v *corev1.Volume, subPath string) {
	for _, f := range filesOf(v) {
		refs.addFiles(f.config, f.items, f.optional, subPath)
	}
}

// files is a config that a volume shows.
type files struct {
	config    configName
	items     []corev1.KeyToPath
	optional  *bool
	projected bool
}

func filesOf(v *corev1.Volume) []files {
	var all []files
	if s := v.ConfigMap; s != nil {
		all = append(all, files{configName{name: s.Name}, s.Items, s.Optional, false})
	}
	if s := v.Secret; s != nil {
		all = append(all, files{configName{kind: secret, name: s.SecretName}, s.Items, s.Optional, false})
	}
	if v.Projected == nil {
		return all
	}
	for _, source := range v.Projected.Sources {
		if s := source.ConfigMap; s != nil {
			all = append(all, files{configName{name: s.Name}, s.Items, s.Optional, true})
		}
		if s := source.Secret; s != nil {
			all = append(all, files{configName{kind: secret, name: s.Name}, s.Items, s.Optional, true})
		}
	}
	return all
}

func mounts(containers []corev1.Container, volume string) int {
	return slices.IndexFunc(containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume })
	})
}

func isMounted(spec *corev1.PodSpec, volume string) bool {
	return mounts(spec.Containers, volume) >= 0 || mounts(spec.InitContainers, volume) >= 0
}

func (refs *references) addFiles(config configName, items []corev1.KeyToPath, optional *bool, subPath string) {
	switch {
	case len(items) > 0:
		for _, item := range items {
			file := path.Clean(item.Path)
			seen := subPath == "" || file == subPath || strings.HasPrefix(file, subPath+"/")
			refs.add(reference{config: config, key: item.Key, unread: !seen}, optional)
		}
	case subPath == "":
		refs.add(reference{config: config}, optional)
	default:
		// The kubelet mounts an empty folder for a subPath that the volume lacks.
		key, _, _ := strings.Cut(subPath, "/")
		if len(validation.IsConfigMapKey(key)) > 0 {
			refs.add(reference{config: config, unread: true}, optional)
			return
		}
		refs.add(reference{config: config, key: key, need: needConfig}, optional)
	}
}

// subPathOf is the part of the volume that a mount shows, or empty if that may be all of it.
// A name such as "..data" is the kubelet's own link to the whole volume.
func subPathOf(mount corev1.VolumeMount) string {
	sub := path.Clean(mount.SubPath)
	if mount.SubPathExpr != "" || sub == "." || strings.HasPrefix(sub, "..") {
		return ""
	}
	return sub
}
