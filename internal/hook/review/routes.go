// Package review turns the API server's reviews into calls of hooks, and what those write into replies.
// It does no I/O. docs/webhooks.md describes the behaviour.
package review

import (
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/config"
)

// Routes says which binding answers which request. It is immutable.
type Routes struct {
	// Webhooks are the validating and mutating bindings, in hook order.
	Webhooks []Webhook
	// CRDs are the names of those that hooks convert, sorted.
	CRDs []string

	rules map[string][]rule // by CRD
}

// Webhook is a validating or mutating binding, with its path.
type Webhook struct {
	*config.Binding
	Path string
	owner
}

// owner is a binding, as the core knows it.
type owner struct {
	hook  string
	index int
}

// Route takes hooks in their order. They must have passed [config.Check].
func Route(hooks []*config.Hook) *Routes {
	r := &Routes{rules: map[string][]rule{}}
	for _, h := range hooks {
		for i, b := range h.Bindings {
			switch {
			case b.Admission != nil:
				r.Webhooks = append(r.Webhooks, Webhook{Binding: b, Path: "/hooks/" + config.WebhookID(b.Name), owner: owner{h.Name, i}})
			case b.Converts != nil:
				r.addRules(b.Converts, owner{h.Name, i})
			}
		}
	}
	slices.Sort(r.CRDs)
	return r
}

// addRules lets the later of two equal rules win.
func (r *Routes) addRules(c *config.Converts, o owner) {
	if !slices.Contains(r.CRDs, c.CRD) {
		r.CRDs = append(r.CRDs, c.CRD)
	}
	for _, step := range c.Rules {
		others := slices.DeleteFunc(r.rules[c.CRD], func(other rule) bool { return other.Rule == step })
		r.rules[c.CRD] = append(others, rule{step, o})
	}
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
}
