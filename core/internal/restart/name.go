package restart

import (
	"cmp"
	"strings"

	"github.com/davit-operator/davit/core/port"
)

type configKind uint8

const (
	configMap configKind = iota
	secret
	providerClass
)

var configKinds = [...]configKind{configMap, secret, providerClass}

func (k configKind) String() string {
	return [...]string{"configmap", "secret", "secretproviderclass"}[k]
}

// markType is the kind as Reloader's markers spell it.
func (k configKind) markType() string { return strings.ToUpper(k.String()) }

func (k configKind) resource() port.Resource {
	return [...]port.Resource{configMaps, secrets, providerClasses}[k]
}

// configName names a config as a workload sees it.
type configName struct {
	kind configKind
	name string
	from string // its namespace, unless that is the workload's
}

func (c configName) String() string {
	if c.from != "" {
		return c.from + "/" + c.kind.String() + "/" + c.name
	}
	return c.kind.String() + "/" + c.name
}

// parseConfigName is the reverse of String.
func parseConfigName(text string) (configName, bool) {
	var c configName
	kind, name, _ := strings.Cut(text, "/")
	if second, third, ok := strings.Cut(name, "/"); ok {
		c.from, kind, name = kind, second, third
	}
	for _, known := range configKinds {
		if known.String() == kind {
			c.kind = known
		}
	}
	c.name = name
	return c, name != "" && c.String() == text
}

func compareNames(a, b configName) int {
	return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
}

// configID names a config within the cluster. Its name has no from.
type configID struct {
	namespace string
	configName
}

// in resolves the name for a workload of that namespace.
func (c configName) in(namespace string) configID {
	return configID{cmp.Or(c.from, namespace), configName{kind: c.kind, name: c.name}}
}

func compareIDs(a, b configID) int {
	return cmp.Or(cmp.Compare(a.namespace, b.namespace), compareNames(a.configName, b.configName))
}

func (id configID) ref() port.Ref {
	return port.Ref{Resource: id.kind.resource(), Namespace: id.namespace, Name: id.name}
}

type workloadID struct {
	group, kind     string
	namespace, name string
}

func idOf(r port.Resource, namespace, name string) workloadID {
	return workloadID{r.Group, r.Kind, namespace, name}
}

// seenFrom is the name as a workload of that namespace would write it.
func (id workloadID) seenFrom(namespace string) string {
	name := strings.ToLower(id.kind) + "/" + id.name
	if id.namespace != namespace {
		return id.namespace + "/" + name
	}
	return name
}
