package statefulset

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/quarks"
)

// versions gives, for each name in a spec that looks versioned, the Secret that stands for it.
type versions map[string]string

func (v versions) of(name string) string { return cmp.Or(v[name], name) }

// splitVersion takes "db-v12" apart.
func splitVersion(name string) (prefix string, version uint64, ok bool) {
	i := strings.LastIndex(name, "-v")
	if i <= 0 {
		return "", 0, false
	}
	version, err := strconv.ParseUint(name[i+2:], 10, 64)
	return name[:i], version, err == nil
}

// later is b if that is a later version of a's family, and otherwise a.
func later(a, b string) string {
	prefix, x, _ := splitVersion(a)
	if other, y, ok := splitVersion(b); ok && other == prefix && y > x {
		return b
	}
	return a
}

func containers(pod *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// secretNames yields the places where a later version may stand in: plain volumes, and the environment.
func secretNames(pod *corev1.PodSpec) iter.Seq[*string] {
	var names []*string
	for _, v := range pod.Volumes {
		if v.Secret != nil {
			names = append(names, &v.Secret.SecretName)
		}
	}
	for c := range containers(pod) {
		for _, from := range c.EnvFrom {
			if from.SecretRef != nil {
				names = append(names, &from.SecretRef.Name)
			}
		}
		for _, variable := range c.Env {
			if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
				names = append(names, &from.SecretKeyRef.Name)
			}
		}
	}
	return slices.Values(names)
}

func versionedNames(pod *corev1.PodSpec) []string {
	var names []string
	for name := range secretNames(pod) {
		if _, _, ok := splitVersion(*name); ok {
			names = append(names, *name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// shelf is what is known of a namespace's configs: the cache, and perhaps a list of versioned Secrets that was just made.
type shelf struct {
	*scope
	fresh map[string]*configView // nil if there is no such list
}

func (s shelf) config(c consume.Config) *configView {
	if v := s.fresh[c.Name]; c.Secret && v != nil {
		return v
	}
	from := s.mapSource
	if c.Secret {
		from = s.secretSource
	}
	v, _ := from.known[c.Name].View.(*configView)
	return v
}

func (s shelf) secret(name string) *configView {
	return s.config(consume.Config{Secret: true, Name: name})
}

func (s shelf) plain(name string) bool { return s.secret(name) != nil && !s.secret(name).versioned }

// latest is the Secret to use for a name. That is the name itself if it is a plain Secret's, or if no version exists.
func (s shelf) latest(name string) (string, *verdict) {
	if s.plain(name) {
		return name, nil
	}
	prefix, _, _ := splitVersion(name)
	members := sorted(s.families[prefix])
	if s.fresh != nil {
		members = slices.DeleteFunc(sorted(s.fresh), func(member string) bool {
			other, _, ok := splitVersion(member)
			return !ok || other != prefix
		})
	}
	var greatest uint64
	for _, member := range members {
		version, err := strconv.ParseUint(s.secret(member).version, 10, 64)
		if err != nil {
			return "", blocked(reasonBadFamily, "the versioned Secret %s has no number in its label %s; set it, or delete that Secret", member, quarks.LabelSecretVersion)
		}
		greatest = max(greatest, version)
	}
	if len(members) == 0 {
		return name, nil
	}
	return fmt.Sprintf("%s-v%d", prefix, greatest), nil
}

// chooseSecrets says which versions to use. They follow the latest when the spec or the labels have changed. Otherwise
// they stay as they are or, under updateOnConfigChange, only rise: a deletion rolls nothing, and nor does a watch that lags.
// If pods are to start, a version that has gone gives way to the latest too.
func (p *plan) chooseSecrets(startsPods bool) *verdict {
	v := p.view
	if len(v.secrets) == 0 {
		return nil
	}
	held := p.heldSecrets()
	p.recipe.secrets, p.relist = versions{}, held == nil && p.shelf.fresh == nil
	for _, name := range v.secrets {
		kept := held.of(name)
		usable := held != nil && (!startsPods || p.shelf.secret(kept) != nil)
		if usable && !v.spec.UpdateOnConfigChange {
			p.recipe.secrets[name] = kept
			continue
		}
		latest, problem := p.shelf.latest(name)
		if problem != nil {
			return problem
		}
		if usable {
			latest = later(kept, latest)
		}
		p.recipe.secrets[name], p.relist = latest, p.relist || !usable && latest != kept && p.shelf.fresh == nil
	}
	return nil
}

// heldSecrets are the versions that the present spec and labels were given, or nil if they are new.
func (p *plan) heldSecrets() versions {
	switch {
	case p.lead == nil:
		return nil
	case p.lead.record != nil && p.lead.record.Inputs == p.view.inputs:
		return p.lead.record.Secrets
	case p.lead.record != nil:
		return nil
	}
	held := versions{}
	for _, volume := range p.view.spec.Template.Spec.Template.Spec.Volumes {
		if s := volume.Secret; s != nil && !p.shelf.plain(s.SecretName) {
			held[s.SecretName] = later(s.SecretName, p.lead.secretVolumes[volume.Name])
		}
	}
	return held
}

// missingSecret finds a volume without which no pod could start.
func (p *plan) missingSecret() *verdict {
	for _, volume := range p.view.spec.Template.Spec.Template.Spec.Volumes {
		s := volume.Secret
		if s == nil || s.SecretName == "" || s.Optional != nil && *s.Optional {
			continue
		}
		if name := p.recipe.secrets.of(s.SecretName); p.shelf.secret(name) == nil {
			return blocked(reasonNoSecret, "the volume %s needs the Secret %s, which does not exist; create it, or make the volume optional", volume.Name, name)
		}
	}
	return nil
}

// listSecrets makes sure of the latest versions, since the watch may not yet show one that was created just before an edit.
func (m *Machine) listSecrets(o *object) {
	list := port.List{Call: m.box.Call(o.builder.scope.secretSource.Source, projectConfig), Selector: quarks.LabelSecretKind + "=" + quarks.VersionedSecret}
	inputs := o.view.inputs
	m.send(&o.builder, list, func(reply port.Reply) {
		in, _ := reply.(port.Listed)
		if in.Failure != nil {
			m.fail(&o.builder, in.Failure)
		} else if inputs == o.view.inputs {
			o.listing = map[string]*configView{}
			for _, secret := range in.Objects {
				o.listing[secret.Name], _ = secret.View.(*configView)
			}
		}
	})
}
