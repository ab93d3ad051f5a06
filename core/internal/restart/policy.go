package restart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/davit-operator/davit/core/internal/window"
)

const (
	policyPrefix       = optInAnnotation + "-"
	windowAnnotation   = policyPrefix + "window"
	afterAnnotation    = policyPrefix + "after"
	onAnnotation       = policyPrefix + "on"
	ignoreAnnotation   = policyPrefix + "ignore"
	strategyAnnotation = policyPrefix + "strategy"

	maxFollowed   = 32
	maxNamed      = 500 // configs in one annotation, and configs that one workload's patterns match
	maxComplaints = 8
	maxQuoted     = 100
)

// policy is what a workload's annotations say about when it restarts.
type policy struct {
	window  *window.Window
	after   []workloadID
	ignored []configName
	// invalid is the malformed annotation that holds restarts back, if there is one.
	invalid string
}

// complain notes a malformed annotation.
func (v *view) complain(annotation, value, cause, fix string) {
	if len(v.problems) < maxComplaints {
		v.problems = append(v.problems, fmt.Sprintf("%.*s: %s is not valid: %s; %s", maxQuoted, annotation, quote(value), cause, fix))
	}
}

// refuse notes one that davit must not guess around.
func (v *view) refuse(annotation, value, cause, fix string) {
	v.complain(annotation, value, cause, fix+"; restarts wait until then")
	v.invalid = cmp.Or(v.invalid, annotation)
}

func quote(text string) string {
	if len(text) > maxQuoted {
		return fmt.Sprintf("%.*q...", maxQuoted, text)
	}
	return fmt.Sprintf("%q", text)
}

func (p *projector) readPolicy(v *view, s *subject) {
	if text := strings.TrimSpace(s.annotations[windowAnnotation]); text != "" {
		var err error
		if v.window, err = window.Parse(text); err != nil {
			v.refuse(windowAnnotation, text, err.Error(), `write it as in "0 2 * * * 1h Europe/Berlin"`)
		}
	}
	p.readAfter(v, s)
	readStrategy(v, s)
	for _, config := range p.configsIn(v, s, onAnnotation) {
		v.references = append(v.references, reference{config: config, need: needNothing})
	}
	v.ignored = p.configsIn(v, s, ignoreAnnotation)

	known := []string{windowAnnotation, afterAnnotation, onAnnotation, ignoreAnnotation, strategyAnnotation, recordAnnotation, triggerAnnotation}
	var unknown []string
	for key := range s.annotations {
		if strings.HasPrefix(key, policyPrefix) && !slices.Contains(known, key) {
			unknown = append(unknown, key)
		}
	}
	slices.Sort(unknown)
	for _, key := range unknown {
		v.complain(key, s.annotations[key], "davit has no such annotation", "use "+policyPrefix+"window, -after, -on, -ignore or -strategy")
	}
}

func readStrategy(v *view, s *subject) {
	text := strings.TrimSpace(s.annotations[strategyAnnotation])
	evict := strings.EqualFold(text, "evict")
	// An eviction that has begun goes on, whatever the annotation says now.
	if evict || strings.Contains(v.rawRecord, `"evict":`) {
		if selector, err := metav1.LabelSelectorAsSelector(s.selector); err == nil {
			v.podSelector = selector.String()
		}
	}
	switch {
	case text == "" || strings.EqualFold(text, "rollout"):
	case !evict:
		v.refuse(strategyAnnotation, text, "davit has no such strategy", "write evict or rollout")
	case v.method.makesJob():
		v.refuse(strategyAnnotation, text, "the pods of a Job are not evicted", "remove it")
	case v.podSelector == "":
		v.refuse(strategyAnnotation, text, "nothing selects the workload's pods", "give its pod template labels")
	default:
		v.method = byEviction
	}
}

// entry is one name in a list, as "kind/name" or "namespace/kind/name".
type entry struct{ text, namespace, kind, name string }

func entriesOf(list, namespace string) []entry {
	var entries []entry
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		e := entry{text: text}
		switch parts := strings.Split(strings.ToLower(text), "/"); len(parts) {
		case 2:
			e.namespace, e.kind, e.name = namespace, parts[0], parts[1]
		case 3:
			e.namespace, e.kind, e.name = parts[0], parts[1], parts[2]
		}
		if entries = append(entries, e); len(entries) > maxNamed {
			break
		}
	}
	return entries
}

func (e entry) wellFormed() bool {
	return len(validation.IsDNS1123Label(e.namespace)) == 0 && len(validation.IsDNS1123Subdomain(e.name)) == 0
}

func (p *projector) readAfter(v *view, s *subject) {
	list := s.annotations[afterAnnotation]
	entries := entriesOf(list, s.meta.GetNamespace())
	if len(entries) > maxFollowed {
		v.refuse(afterAnnotation, list, fmt.Sprintf("it names more than %d workloads", maxFollowed), "follow fewer")
		return
	}
	for _, e := range entries {
		resource, known := findKind(p.kinds, e.kind)
		id := idOf(resource, e.namespace, e.name)
		switch {
		case !e.wellFormed():
			v.refuse(afterAnnotation, e.text, "it lacks a kind or a name", "write kind/name, as in deployment/api")
			return
		case !known:
			v.refuse(afterAnnotation, e.text, "davit does not watch that kind", "check its spelling, or enrol it with --restart-kind")
			return
		case !slices.Contains(v.after, id):
			v.after = append(v.after, id)
		}
	}
}

// configsIn reads a list of configs. It passes over bad entries, and complains of the first.
func (p *projector) configsIn(v *view, s *subject, annotation string) []configName {
	kinds := map[string]configKind{"configmap": configMap, "configmaps": configMap, "cm": configMap, "secret": secret, "secrets": secret}
	var configs []configName
	complained := false
	for i, e := range entriesOf(s.annotations[annotation], s.meta.GetNamespace()) {
		kind, known := kinds[e.kind]
		config, cause, fix := p.reach(s, kind, e.namespace, e.name)
		switch {
		case i == maxNamed:
			cause, fix = fmt.Sprintf("the list has more than %d entries", maxNamed), "name fewer"
		case !known || !e.wellFormed():
			cause, fix = "it names no ConfigMap or Secret", "write it as in configmap/app or secret/db"
		case cause == "":
			configs = append(configs, config)
		}
		if cause != "" && !complained {
			v.complain(annotation, e.text, cause, fix)
			complained = true
		}
	}
	return configs
}

// reach names a config for the workload, or says why it is out of its reach.
func (p *projector) reach(s *subject, kind configKind, namespace, name string) (config configName, cause, fix string) {
	config = configName{kind: kind, name: name}
	switch {
	case !p.watches(kind):
		return config, "that kind is not watched", "remove it"
	case namespace == s.meta.GetNamespace():
	case slices.Contains(p.Shared, namespace):
		config.from = namespace
	default:
		return config, "it is in another namespace", "add that one to --restart-shared-namespaces, or copy the config"
	}
	return config, "", ""
}
