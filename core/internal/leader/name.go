package leader

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
)

// LeaseName derives a name that only instances with the same share of the cluster have in common.
// The order of names and of a selector's terms does not matter.
func LeaseName(namespaces []string, selector string, ignored []string) string {
	const base = "davit"
	var terms []string
	if parsed, err := labels.ParseToRequirements(selector); err != nil {
		terms = []string{selector}
	} else {
		for _, term := range parsed {
			terms = append(terms, term.String())
		}
	}
	if len(namespaces)+len(terms)+len(ignored) == 0 {
		return base
	}
	set := func(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", set(namespaces), set(terms), set(ignored)))
	return fmt.Sprintf("%s-%x", base, sum[:5])
}
