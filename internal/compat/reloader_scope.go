package compat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

func (f *reloaderFlags) setNamespaces(s *Setup, getenv environment) (err error) {
	named := f.namespaces
	if one := getenv("KUBERNETES_NAMESPACE"); len(named) == 0 && one != "" {
		named = []string{one}
	}
	if len(named) == 0 {
		s.Config.IgnoredNamespaces = s.possibleNamespaces(f.ignoredNamespaces)
		s.Config.NamespaceSelector, err = selector("namespace-selector", f.namespaceSelector)
		return err
	}
	if len(f.ignoredNamespaces)+len(f.namespaceSelector) > 0 {
		s.warnf("--namespaces-to-ignore and --namespace-selector are passed over; they apply only when all namespaces are watched")
	}
	if slices.Contains(named, "") {
		s.warnf("--namespaces has an empty item, which stands for all namespaces")
		return nil
	}
	if s.Config.Namespaces = s.possibleNamespaces(named); len(s.Config.Namespaces) == 0 {
		return fmt.Errorf("%q names no namespace to watch; mend --namespaces or KUBERNETES_NAMESPACE", strings.Join(named, ","))
	}
	return nil
}

// possibleNamespaces drops what no namespace can be called. Reloader runs with such names, so davit must.
func (s *Setup) possibleNamespaces(names []string) (possible []string) {
	for _, name := range names {
		if len(validation.IsDNS1123Label(name)) > 0 {
			s.warnf("%q is passed over, since no namespace can have that name; separate names with commas and no spaces", name)
			continue
		}
		possible = append(possible, name)
	}
	return possible
}

func (f *reloaderFlags) setConfigs() (err error) {
	for _, resource := range f.ignoredResources {
		switch strings.ToLower(resource) {
		case "configmaps":
			f.IgnoreConfigMaps = true
		case "secrets":
			f.IgnoreSecrets = true
		default:
			return fmt.Errorf("resources-to-ignore: %q is unknown; use configmaps or secrets", resource)
		}
	}
	if len(f.ignoredResources) > 1 {
		return errors.New("resources-to-ignore has more than one item; give either configmaps or secrets")
	}
	f.Selector, err = selector("resource-label-selector", f.resourceSelector)
	return err
}

func (f *reloaderFlags) setWorkloads(s *Setup) {
	for _, kind := range f.ignoredWorkloads {
		if kind != "jobs" && kind != "cronjobs" {
			s.warnf("--ignored-workload-types has the unknown item %q, so no kind is ignored; use jobs, cronjobs or both", kind)
			return
		}
	}
	f.IgnoreJobs, f.IgnoreCronJobs = slices.Contains(f.ignoredWorkloads, "jobs"), slices.Contains(f.ignoredWorkloads, "cronjobs")
}

// selector joins the items into a selector in Kubernetes' syntax, which has neither k:v nor k=*.
// An item may hold commas itself, since Reloader's chart puts quotes around the whole list.
func selector(flag string, items []string) (string, error) {
	terms := strings.Split(strings.Join(items, ","), ",")
	for i, term := range terms {
		terms[i] = strings.Replace(term, ":", "=", 1)
		if key, value, _ := strings.Cut(terms[i], "="); strings.TrimSpace(value) == "*" {
			terms[i] = key
		}
	}
	text := strings.Join(terms, ",")
	if _, err := labels.Parse(text); err != nil {
		return "", fmt.Errorf("%s: %w; write items such as team=shop, team:shop, team:* or !team", flag, err)
	}
	return text, nil
}
