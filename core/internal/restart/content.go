package restart

import (
	"crypto/sha256"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// sum stands for a value in memory. It is not keyed, so it never leaves the process.
type sum [16]byte

// content is the projection of a ConfigMap or Secret. A nil *content is an absent config.
type content struct {
	items    []item // sorted by key
	all, env sum
	hash     mark.Hash     // only for Reloader
	checksum mark.Checksum // only for xing
	tags
}

// tags are what a config's own metadata tells Reloader.
type tags struct{ ignored, matched, unselected bool }

type item struct {
	key    string
	binary bool
	sum    sum
}

// Projected implements [port.View].
func (*content) Projected() {}

// config projects a ConfigMap or Secret.
func (p *projector) config(object runtime.Object) port.View {
	c := contentFrom(object)
	reloader, xing := p.Peers.Reloader != nil, p.Peers.Xing != nil
	switch o := object.(type) {
	case *corev1.ConfigMap:
		if reloader {
			c.hash, c.tags = mark.ConfigMapHash(o.Data, o.BinaryData), p.tagsOf(o)
		}
		if xing {
			c.checksum = mark.ConfigMapChecksum(o.Data)
		}
	case *corev1.Secret:
		if reloader {
			c.hash, c.tags = mark.SecretHash(o.Data), p.tagsOf(o)
		}
		if xing {
			c.checksum = mark.SecretChecksum(o.Data)
		}
	}
	return c
}

func (p *projector) tagsOf(o metav1.Object) tags {
	keys, annotations := &p.Peers.Reloader.Keys, o.GetAnnotations()
	return tags{
		ignored: annotations[keys.Ignore] == "true", matched: annotations[keys.Match] == "true",
		unselected: !p.selector.Matches(labels.Set(o.GetLabels())),
	}
}

func contentFrom(object runtime.Object) *content {
	c := &content{}
	switch o := object.(type) {
	case *corev1.ConfigMap:
		c.items = make([]item, 0, len(o.Data)+len(o.BinaryData))
		for key, value := range o.Data {
			c.items = append(c.items, item{key: key, sum: sumOfText(value)})
		}
		for key, value := range o.BinaryData {
			c.items = append(c.items, item{key: key, binary: true, sum: sumOf(value)})
		}
	case *corev1.Secret:
		c.items = make([]item, 0, len(o.Data))
		for key, value := range o.Data {
			c.items = append(c.items, item{key: key, sum: sumOf(value)})
		}
	}
	slices.SortFunc(c.items, func(a, b item) int { return strings.Compare(a.key, b.key) })
	c.all, c.env = c.total(reference{}), c.total(reference{env: true})
	return c
}

func sumOf(value []byte) sum {
	full := sha256.Sum256(value)
	return sum(full[:len(sum{})])
}

func sumOfText(value string) sum {
	h := sha256.New()
	mark.WriteText(h, value)
	return sum(h.Sum(nil)[:len(sum{})])
}

// total is unambiguous, since no key holds a zero byte and all sums have one length.
func (c *content) total(r reference) sum {
	h := sha256.New()
	for _, it := range c.seenBy(r) {
		_, _ = io.WriteString(h, it.key+"\x00")
		h.Write(it.sum[:])
	}
	return sum(h.Sum(nil)[:len(sum{})])
}

func (c *content) equal(other *content) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.all == other.all && c.env == other.env && c.tags == other.tags
}

// as is the content for a reference. To Reloader, a config that its selector leaves out does not exist.
func (c *content) as(r reference) *content {
	if c != nil && r.via != direct && c.unselected {
		return nil
	}
	return c
}

// mutes reports whether the config has asked that the reference pass over its changes.
func (c *content) mutes(r reference) bool {
	return c.as(r) != nil && r.via != direct && (c.ignored || r.via == viaSearch && !c.matched)
}

// seenBy lists the items that the reference reads.
func (c *content) seenBy(r reference) []item {
	if c.as(r) == nil {
		return nil
	}
	items := c.items
	if r.key != "" {
		i, ok := slices.BinarySearchFunc(items, r.key, func(it item, key string) int { return strings.Compare(it.key, key) })
		if !ok {
			return nil
		}
		items = items[i : i+1]
	}
	isBinary := func(it item) bool { return it.binary }
	if r.env && slices.ContainsFunc(items, isBinary) {
		return slices.DeleteFunc(slices.Clone(items), isBinary)
	}
	return items
}

// read returns the sum of what the reference reads, and false if that is absent.
func (c *content) read(r reference) (sum, bool) {
	switch {
	case c.as(r) == nil:
		return sum{}, false
	case r.key == "" && r.env:
		return c.env, true
	case r.key == "":
		return c.all, true
	}
	if items := c.seenBy(r); len(items) > 0 {
		return items[0].sum, true
	}
	return sum{}, false
}

// lacks reports whether the reference finds nothing that counts as a content. If it is required, no pod can start.
func (c *content) lacks(r reference) bool {
	if c.as(r) == nil {
		return r.need != needNothing && r.need != needArrival
	}
	_, present := c.read(r)
	return !present && r.need == needAll
}

// changedKeys names the keys that the reference reads differently in a and b.
func changedKeys(r reference, a, b *content) []string {
	var keys []string
	x, y := a.seenBy(r), b.seenBy(r)
	for len(x) > 0 || len(y) > 0 {
		switch {
		case len(y) == 0 || len(x) > 0 && x[0].key < y[0].key:
			keys, x = append(keys, x[0].key), x[1:]
		case len(x) == 0 || y[0].key < x[0].key:
			keys, y = append(keys, y[0].key), y[1:]
		default:
			if x[0].sum != y[0].sum {
				keys = append(keys, x[0].key)
			}
			x, y = x[1:], y[1:]
		}
	}
	return keys
}
