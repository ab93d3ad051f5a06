package config

import (
	"cmp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/davit-operator/davit/internal/hook/document"
)

// objection records what the API server would refuse.
type objection func(f field, format string, args ...any)

func readAdmission(b *Binding, o object) *Admission {
	// Only a validating webhook is refused here. For a mutating one the API server has the last word.
	refuse := objection(field.fault)
	if b.Type == Mutating {
		refuse = field.advise
	}
	if b.Name != "" && (strings.Count(b.Name, ".") < 2 || len(validation.IsDNS1123Subdomain(b.Name)) > 0) {
		refuse(o.get("name"), "%q is not a domain name of three or more parts in lower case: write one such as pods.example.com", document.Short(b.Name))
	}
	timeout, given := o.get("timeoutSeconds").integer(32)
	if !given {
		timeout = 10
	} else if timeout < 1 || timeout > 30 {
		refuse(o.get("timeoutSeconds"), "is %d: write 1 to 30", timeout)
	}
	w := admissionv1.ValidatingWebhook{
		Name:           b.Name,
		FailurePolicy:  new(admissionv1.FailurePolicyType(cmp.Or(o.get("failurePolicy").choice("Fail", "Ignore"), "Fail"))),
		SideEffects:    new(admissionv1.SideEffectClass(cmp.Or(o.get("sideEffects").choice("None", "NoneOnDryRun"), "None"))),
		TimeoutSeconds: new(int32(timeout)),
	}
	w.ObjectSelector, _ = readLabels(o.get("labelSelector"))
	w.NamespaceSelector, _ = readLabels(o.get("namespace").object("labelSelector").get("labelSelector").need("the labels of the namespaces"))
	if !o.get("rules").present() {
		o.get("rules").advise("is missing, so the API server never calls the webhook: add a rule")
	}
	for _, item := range o.get("rules").filled().items() {
		w.Rules = append(w.Rules, readRule(item, refuse))
	}
	for _, item := range o.get("matchConditions").items() {
		condition := item.keyed([]string{"name", "expression"}, true)
		w.MatchConditions = append(w.MatchConditions, admissionv1.MatchCondition{
			Name:       condition.get("name").need("the condition a name").text(),
			Expression: condition.get("expression").need("one in CEL").text(),
		})
	}
	return &Admission{Webhook: w, OwnPolicy: o.get("failurePolicy").present()}
}

func readRule(f field, refuse objection) admissionv1.RuleWithOperations {
	o := f.object("apiGroups", "apiVersions", "resources", "operations", "scope")
	var rule admissionv1.RuleWithOperations
	rule.APIGroups = o.get("apiGroups").need(`a list such as ["apps"], or [""] for the core group`).filled().texts()
	rule.APIVersions = o.get("apiVersions").need(`a list such as ["v1"]`).filled().texts()
	rule.Resources = o.get("resources").need(`a list such as ["pods"]`).filled().texts()
	var operations []string
	for _, item := range o.get("operations").need(`a list such as ["CREATE", "UPDATE"]`).filled().items() {
		operation := item.choice("CREATE", "UPDATE", "DELETE", "CONNECT", "*")
		operations = append(operations, operation)
		rule.Operations = append(rule.Operations, admissionv1.OperationType(operation))
	}
	if scope := o.get("scope").choice("Cluster", "Namespaced", "*"); scope != "" {
		rule.Scope = new(admissionv1.ScopeType(scope))
	}
	alone := func(key, wildcard string, entries []string) {
		if len(entries) > 1 && slices.Contains(entries, wildcard) {
			refuse(o.get(key), "%q covers the other entries: let it stand alone, or remove it", wildcard)
		}
	}
	alone("apiGroups", "*", rule.APIGroups)
	alone("apiVersions", "*", rule.APIVersions)
	alone("operations", "*", operations)
	alone("resources", "*/*", rule.Resources)
	if slices.Contains(rule.APIVersions, "") {
		refuse(o.get("apiVersions"), `has an empty entry: name a version, or write "*"`)
	}
	checkResources(o.get("resources"), rule.Resources, refuse)
	return rule
}

func checkResources(f field, resources []string, refuse objection) {
	all := slices.Contains(resources, "*")
	earlier := map[string]bool{}
	for _, entry := range resources {
		resource, sub, hasSub := strings.Cut(entry, "/")
		switch {
		case entry == "":
			refuse(f, `has an empty entry: name a resource, or write "*"`)
		case !hasSub && all && entry != "*":
			refuse(f, `"*" covers %q: remove one of them`, document.Short(entry))
		case hasSub && (earlier[resource+"/*"] || earlier["*/"+sub]):
			refuse(f, "an earlier entry covers %q: remove one of them", document.Short(entry))
		}
		earlier[entry] = true
	}
}
