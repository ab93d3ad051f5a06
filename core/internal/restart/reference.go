package restart

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

// configName names a ConfigMap or Secret within a namespace.
type configName struct {
	secret bool
	name   string
}

func (c configName) String() string {
	if c.secret {
		return "secret/" + c.name
	}
	return "configmap/" + c.name
}

// need is what must exist for a pod to start.
type need uint8

const (
	needAll     need = iota // the config, and the key if one is named
	needConfig              // the config, but not the key
	needNothing             // an optional reference
)

// reference is one part of a config that a pod template depends on.
type reference struct {
	config configName
	key    string // empty for all keys
	env    bool   // only a ConfigMap's data, since binaryData never reaches the environment
	need   need
	unread bool // must exist, but no container sees its value
}

func compareReferences(a, b reference) int {
	flags := func(r reference) int { return int(r.need)<<2 | bit(r.env)<<1 | bit(r.unread) }
	return cmp.Or(bit(a.config.secret)-bit(b.config.secret), cmp.Compare(a.config.name, b.config.name),
		cmp.Compare(a.key, b.key), flags(a)-flags(b))
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// part is how a record spells the reference within its config: "*", "level", "env:level?".
// None of the added characters is legal in a key.
func (r reference) part() string {
	s := cmp.Or(r.key, "*")
	if r.env {
		s = "env:" + s
	}
	return s + [...]string{needAll: "", needConfig: "~", needNothing: "?"}[r.need]
}

// parseReference is the reverse of configName.String and reference.part.
func parseReference(config, part string) (reference, bool) {
	var r reference
	kind, name, _ := strings.Cut(config, "/")
	r.config = configName{secret: kind == "secret", name: name}
	r.key, r.env = strings.CutPrefix(part, "env:")
	if key, ok := strings.CutSuffix(r.key, "?"); ok {
		r.key, r.need = key, needNothing
	} else if key, ok := strings.CutSuffix(r.key, "~"); ok {
		r.key, r.need = key, needConfig
	}
	if r.key == "*" {
		r.key = ""
	}
	return r, name != "" && r.config.String() == config && r.part() == part
}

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
	slices.SortFunc(refs, compareReferences)
	return slices.Compact(refs)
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
			refs.add(reference{config: configName{secret: true, name: s.Name}}, s.Optional)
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
			refs.add(reference{config: configName{secret: true, name: s.Name}, key: s.Key}, s.Optional)
		}
	}
}

func (refs *references) addVolume(v *corev1.Volume, subPath string) {
	if s := v.ConfigMap; s != nil {
		refs.addFiles(configName{name: s.Name}, s.Items, s.Optional, subPath)
	}
	if s := v.Secret; s != nil {
		refs.addFiles(configName{secret: true, name: s.SecretName}, s.Items, s.Optional, subPath)
	}
	if v.Projected == nil {
		return
	}
	for _, source := range v.Projected.Sources {
		if s := source.ConfigMap; s != nil {
			refs.addFiles(configName{name: s.Name}, s.Items, s.Optional, subPath)
		}
		if s := source.Secret; s != nil {
			refs.addFiles(configName{secret: true, name: s.Name}, s.Items, s.Optional, subPath)
		}
	}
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
