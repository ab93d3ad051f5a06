package world

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/davit-operator/davit/sim/internal/cluster"
	"github.com/davit-operator/davit/sim/internal/kinds"
)

// censor knows what must not reach a timeline through a hook: the values of Secrets, and names that a server has drawn.
type censor struct {
	scanned  int // entries of the log
	standIns map[string]string
	replacer *strings.Replacer
}

// shown is a text that a hook had a part in, fit to print and the same in each run.
func (w *world) shown(text string) string {
	h := &w.hooks
	if h.sandbox == nil {
		return text
	}
	h.scan(w.backend.State().Log)
	return h.sandbox.Scrub(h.replacer.Replace(text))
}

func (c *censor) scan(log []cluster.Change) {
	if c.standIns == nil {
		c.standIns, c.replacer = map[string]string{}, strings.NewReplacer()
	}
	known := len(c.standIns)
	for ; c.scanned < len(log); c.scanned++ {
		change := log[c.scanned]
		if name := shownKey(change).Name; name != change.Key.Name {
			c.standIns[change.Key.Name] = name
		}
		if secret, ok := change.After.(*corev1.Secret); ok {
			for _, value := range secret.Data {
				for _, spelling := range spellingsOf(value) {
					c.standIns[spelling] = hidden
				}
			}
		}
	}
	if len(c.standIns) == known {
		return
	}
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(c.standIns), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, text, c.standIns[text])
	}
	c.replacer = strings.NewReplacer(pairs...)
}

// spellingsOf lists the ways in which a Secret's value may reach a hook's log, which has one line at a time.
func spellingsOf(value []byte) []string {
	all := []string{base64.StdEncoding.EncodeToString(value), strings.Trim(encode(string(value)), `"`)}
	for line := range strings.Lines(string(value)) {
		all = append(all, strings.TrimSpace(line))
	}
	return slices.DeleteFunc(all, func(text string) bool { return len(text) < shortestSecret })
}

// shownKey leaves out the part of a name that a server has drawn.
func shownKey(c cluster.Change) kinds.Key {
	const drawn = 5
	object := c.After
	if object == nil {
		object = c.Before
	}
	if object == nil { // A server's housekeeping can remove what the state never held.
		return c.Key
	}
	if prefix := object.GetGenerateName(); prefix != "" && len(c.Key.Name) == len(prefix)+drawn && strings.HasPrefix(c.Key.Name, prefix) {
		c.Key.Name = prefix + "*"
	}
	return c.Key
}
