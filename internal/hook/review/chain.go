package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/config"
)

// rule is one step of a conversion, and the binding that makes it.
type rule struct {
	config.Rule
	owner
}

// matches reports whether two versions are equal, or one is the other without its group.
func matches(a, b string) bool {
	_, shortA, fullA := strings.Cut(a, "/")
	_, shortB, fullB := strings.Cut(b, "/")
	return a == b || fullA && !fullB && shortA == b || fullB && !fullA && shortB == a
}

// route is a way to a version. A loose joint is one where the versions match, but are spelled differently.
type route struct {
	steps                            []int // indexes of rules
	looseEnd, looseStart, looseInner int
}

func (a route) compare(b route) int {
	return cmp.Or(cmp.Compare(a.looseEnd, b.looseEnd), cmp.Compare(a.looseStart, b.looseStart),
		cmp.Compare(a.looseInner, b.looseInner), slices.Compare(a.steps, b.steps))
}

// chain returns a shortest way between two versions, or nil. Of equally short ones it prefers that
// which ends at the exact spelling, then that which starts at it, and in the end the earlier rules.
func chain(rules []rule, from, to string) []rule {
	seen := map[string]bool{from: true}
	for reached := (map[string]route{from: {}}); len(reached) > 0; {
		reached = extend(rules, reached, seen)
		var arrived []route
		for version, r := range reached {
			if seen[version] = true; matches(version, to) {
				r.looseEnd = loose(version, to)
				arrived = append(arrived, r)
			}
		}
		if len(arrived) == 0 {
			continue
		}
		var best []rule
		for _, i := range slices.MinFunc(arrived, route.compare).steps {
			best = append(best, rules[i])
		}
		return best
	}
	return nil
}

// extend returns the best route to each new version that is one step further.
func extend(rules []rule, reached map[string]route, seen map[string]bool) map[string]route {
	next := map[string]route{}
	for version := range reached {
		for i, step := range rules {
			if seen[step.To] || !matches(version, step.From) {
				continue
			}
			r := reached[version]
			if len(r.steps) == 0 {
				r.looseStart = loose(version, step.From)
			} else {
				r.looseInner += loose(version, step.From)
			}
			r.steps = append(slices.Clip(r.steps), i)
			if rival, ok := next[step.To]; !ok || r.compare(rival) < 0 {
				next[step.To] = r
			}
		}
	}
	return next
}

func loose(a, b string) int {
	if a == b {
		return 0
	}
	return 1
}
