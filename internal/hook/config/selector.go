package config

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/davit-operator/davit/internal/hook/document"
)

func readNameSelector(f field) []string {
	if f.has(document.List) {
		f.fault("is a list: put it under matchNames, as in {matchNames: [default]}")
		return nil
	}
	return readNames(f.object("matchNames").get("matchNames").need("a list of names"))
}

// readNames gives names without repeats, or nil for all.
func readNames(f field) []string {
	var names []string
	seen := map[string]bool{}
	for _, item := range f.items() {
		name := item.text()
		if name == "" {
			item.advise("is empty, which selects every name: look for a variable that is not set")
		}
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	if seen[""] {
		return nil
	}
	return names
}

var labelOperators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
}

// readLabels gives a label selector as the API's type and in its syntax.
func readLabels(f field) (*metav1.LabelSelector, string) {
	if !f.present() {
		return nil, ""
	}
	o := f.object("matchLabels", "matchExpressions")
	if !f.lax {
		o.needAny("matchLabels", "matchExpressions")
	}
	selector := &metav1.LabelSelector{}
	var terms []labels.Requirement
	add := func(key string, operator selection.Operator, values ...string) {
		// What this refuses has been recorded already, at its own line.
		if term, err := labels.NewRequirement(key, operator, values); err == nil {
			terms = append(terms, *term)
		}
	}
	if exact := o.get("matchLabels"); exact.is(document.Map, "write a map from labels to their values") {
		selector.MatchLabels = map[string]string{}
		for _, m := range exact.value.Members {
			label := exact.member(m)
			checkLabelKey(label, m.Key)
			selector.MatchLabels[m.Key] = readLabelValue(label)
			add(m.Key, selection.Equals, selector.MatchLabels[m.Key])
		}
	}
	for _, item := range o.get("matchExpressions").items() {
		term := readLabelExpression(item.object("key", "operator", "values"))
		selector.MatchExpressions = append(selector.MatchExpressions, term)
		add(term.Key, labelOperators[string(term.Operator)], term.Values...)
	}
	return selector, labels.NewSelector().Add(terms...).String()
}

func readLabelExpression(o object) metav1.LabelSelectorRequirement {
	key, values := o.get("key").need("a label's name"), o.get("values")
	operator := o.get("operator").need("In, NotIn, Exists or DoesNotExist").choice("In", "NotIn", "Exists", "DoesNotExist")
	term := metav1.LabelSelectorRequirement{Key: key.text(), Operator: metav1.LabelSelectorOperator(operator)}
	if key.has(document.String) || key.lax && key.present() {
		checkLabelKey(key, term.Key)
	}
	if operator == "In" || operator == "NotIn" {
		values = values.need("the values for " + operator).filled()
	}
	for _, value := range values.items() {
		term.Values = append(term.Values, readLabelValue(value))
	}
	if len(term.Values) > 0 && (operator == "Exists" || operator == "DoesNotExist") {
		values.fault("%s takes no values: remove them, or use In or NotIn", operator)
	}
	return term
}

func checkLabelKey(f field, key string) {
	if len(validation.IsQualifiedName(key)) > 0 {
		f.fault("%q is not a label's name: use up to 63 letters, digits, -, _ and ., with a letter or digit at each end and an optional prefix such as example.com/", document.Short(key))
	}
}

func readLabelValue(f field) string {
	value := f.text()
	if len(validation.IsValidLabelValue(value)) > 0 {
		f.fault("%q is not a label's value: use up to 63 letters, digits, -, _ and ., with a letter or digit at each end", document.Short(value))
	}
	return value
}

func readFields(f field, byName bool) string {
	var terms []string
	for _, item := range f.object("matchExpressions").get("matchExpressions").need("a list of field, operator and value").items() {
		o := item.object("field", "operator", "value")
		name := o.get("field").need("one such as status.phase").filled().text()
		operator := o.get("operator").need("Equals or NotEquals").choice("Equals", "NotEquals", "=", "==", "!=")
		value := o.get("value").need("the value to compare with").text()
		if strings.ContainsAny(name, `,=!\`) {
			o.get("field").fault("%q is not a field's path: write one such as status.phase", document.Short(name))
		}
		if name == "metadata.name" && byName {
			o.get("field").fault("metadata.name cannot be used beside nameSelector: keep one of them")
		}
		term := fields.OneTermEqualSelector(name, value)
		if operator == "!=" || operator == "NotEquals" {
			term = fields.OneTermNotEqualSelector(name, value)
		}
		terms = append(terms, term.String())
	}
	return strings.Join(terms, ",")
}
