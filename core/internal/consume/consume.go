// Package consume says which parts of which ConfigMaps and Secrets the containers of a pod read.
package consume

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// Config names a ConfigMap or a Secret in the pod's namespace.
type Config struct {
	Secret bool
	Name   string
}

// Part is what a container reads of a config.
type Part struct {
	Key string // empty for all keys
	Env bool   // only a ConfigMap's data, since binaryData never reaches the environment
}

// Need is what must exist for a pod to start.
type Need uint8

// The needs.
const (
	NeedAll     Need = iota // the config, and the key if one is named
	NeedConfig              // the config, but not the key
	NeedNothing             // an optional reference
)

// Reference is one part of a config that a pod depends on.
type Reference struct {
	Config Config
	Part   Part
	Need   Need
	Unread bool // must exist, but no container sees its value
}

// Pod lists what the containers of a pod consume, in the order of the spec and with repeats.
// Image pull secrets and volume credentials do not count: running containers never see them.
func Pod(spec *corev1.PodSpec) References {
	var refs References
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			refs.AddEnvironment(&containers[i])
			for _, mount := range containers[i].VolumeMounts {
				v := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
				if v >= 0 {
					refs.addVolume(&spec.Volumes[v], subPathOf(mount))
				}
			}
		}
	}
	return refs
}

// References is a list in the making.
type References []Reference

// Add passes over a reference that makes no difference to the pod.
func (refs *References) Add(r Reference, optional *bool) {
	if ptr.Deref(optional, false) {
		r.Need = NeedNothing
	}
	if r.Config.Name != "" && (!r.Unread || r.Need != NeedNothing) {
		*refs = append(*refs, r)
	}
}

// AddEnvironment adds what a container's variables come from.
func (refs *References) AddEnvironment(c *corev1.Container) {
	for _, from := range c.EnvFrom {
		if s := from.ConfigMapRef; s != nil {
			refs.Add(Reference{Config: Config{Name: s.Name}, Part: Part{Env: true}}, s.Optional)
		}
		if s := from.SecretRef; s != nil {
			refs.Add(Reference{Config: Config{Secret: true, Name: s.Name}}, s.Optional)
		}
	}
	for _, variable := range c.Env {
		if variable.ValueFrom == nil {
			continue
		}
		if s := variable.ValueFrom.ConfigMapKeyRef; s != nil {
			refs.Add(Reference{Config: Config{Name: s.Name}, Part: Part{Key: s.Key, Env: true}}, s.Optional)
		}
		if s := variable.ValueFrom.SecretKeyRef; s != nil {
			refs.Add(Reference{Config: Config{Secret: true, Name: s.Name}, Part: Part{Key: s.Key}}, s.Optional)
		}
	}
}

func (refs *References) addVolume(v *corev1.Volume, subPath string) {
	for _, f := range FilesOf(v) {
		refs.AddFiles(f.Config, f.Items, f.Optional, subPath)
	}
}

// Files is a config that a volume shows.
type Files struct {
	Config    Config
	Items     []corev1.KeyToPath
	Optional  *bool
	Projected bool
}

// FilesOf lists the configs of a volume.
func FilesOf(v *corev1.Volume) []Files {
	var all []Files
	if s := v.ConfigMap; s != nil {
		all = append(all, Files{Config{Name: s.Name}, s.Items, s.Optional, false})
	}
	if s := v.Secret; s != nil {
		all = append(all, Files{Config{Secret: true, Name: s.SecretName}, s.Items, s.Optional, false})
	}
	if v.Projected == nil {
		return all
	}
	for _, source := range v.Projected.Sources {
		if s := source.ConfigMap; s != nil {
			all = append(all, Files{Config{Name: s.Name}, s.Items, s.Optional, true})
		}
		if s := source.Secret; s != nil {
			all = append(all, Files{Config{Secret: true, Name: s.Name}, s.Items, s.Optional, true})
		}
	}
	return all
}

// Mounts is the index of the first container that mounts the volume, or -1.
func Mounts(containers []corev1.Container, volume string) int {
	return slices.IndexFunc(containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume })
	})
}

// IsMounted reports whether any container mounts the volume.
func IsMounted(spec *corev1.PodSpec, volume string) bool {
	return Mounts(spec.Containers, volume) >= 0 || Mounts(spec.InitContainers, volume) >= 0
}

// AddFiles adds what a mount shows of a config. The subPath is empty for the whole volume.
func (refs *References) AddFiles(config Config, items []corev1.KeyToPath, optional *bool, subPath string) {
	switch {
	case len(items) > 0:
		for _, item := range items {
			file := path.Clean(item.Path)
			seen := subPath == "" || file == subPath || strings.HasPrefix(file, subPath+"/")
			refs.Add(Reference{Config: config, Part: Part{Key: item.Key}, Unread: !seen}, optional)
		}
	case subPath == "":
		refs.Add(Reference{Config: config}, optional)
	default:
		// The kubelet mounts an empty folder for a subPath that the volume lacks.
		key, _, _ := strings.Cut(subPath, "/")
		if len(validation.IsConfigMapKey(key)) > 0 {
			refs.Add(Reference{Config: config, Unread: true}, optional)
			return
		}
		refs.Add(Reference{Config: config, Part: Part{Key: key}, Need: NeedConfig}, optional)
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
