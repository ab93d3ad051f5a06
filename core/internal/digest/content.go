// Package digest reduces ConfigMaps and Secrets to sums, and makes from those the keyed digests
// that may be written on objects. Without the key, a digest lets nobody test a guess about a value.
package digest

import (
	"crypto/sha256"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/consume"
	"github.com/davit-operator/davit/core/internal/mark"
)

// Sum stands for a value in memory. It is not keyed, so it never leaves the process.
type Sum [16]byte

// Content is what a ConfigMap or Secret holds.
type Content struct {
	items []Item // sorted by key
	// All is the sum of all keys, and Env of those that reach the environment.
	All, Env Sum
}

// Item is one key.
type Item struct {
	Key    string
	binary bool
	Sum    Sum
}

// ContentOf keeps none of the object's values.
func ContentOf(object runtime.Object) Content {
	var c Content
	switch o := object.(type) {
	case *corev1.ConfigMap:
		c.items = make([]Item, 0, len(o.Data)+len(o.BinaryData))
		for key, value := range o.Data {
			c.items = append(c.items, Item{Key: key, Sum: sumOfText(value)})
		}
		for key, value := range o.BinaryData {
			c.items = append(c.items, Item{Key: key, binary: true, Sum: sumOf(value)})
		}
	case *corev1.Secret:
		c.items = make([]Item, 0, len(o.Data))
		for key, value := range o.Data {
			c.items = append(c.items, Item{Key: key, Sum: sumOf(value)})
		}
	}
	slices.SortFunc(c.items, func(a, b Item) int { return strings.Compare(a.Key, b.Key) })
	c.All, c.Env = c.total(consume.Part{}), c.total(consume.Part{Env: true})
	return c
}

func sumOf(value []byte) Sum {
	full := sha256.Sum256(value)
	return Sum(full[:len(Sum{})])
}

func sumOfText(value string) Sum {
	h := sha256.New()
	mark.WriteText(h, value)
	return Sum(h.Sum(nil)[:len(Sum{})])
}

// total is unambiguous, since no key holds a zero byte and all sums have one length.
func (c *Content) total(part consume.Part) Sum {
	h := sha256.New()
	for _, it := range c.Items(part) {
		_, _ = io.WriteString(h, it.Key+"\x00")
		h.Write(it.Sum[:])
	}
	return Sum(h.Sum(nil)[:len(Sum{})])
}

// Items lists the keys of a part, in order.
func (c *Content) Items(part consume.Part) []Item {
	items := c.items
	if part.Key != "" {
		i, ok := slices.BinarySearchFunc(items, part.Key, func(it Item, key string) int { return strings.Compare(it.Key, key) })
		if !ok {
			return nil
		}
		items = items[i : i+1]
	}
	isBinary := func(it Item) bool { return it.binary }
	if part.Env && slices.ContainsFunc(items, isBinary) {
		return slices.DeleteFunc(slices.Clone(items), isBinary)
	}
	return items
}

// Read returns the sum of a part, and false if that is absent.
func (c *Content) Read(part consume.Part) (Sum, bool) {
	switch {
	case part.Key == "" && part.Env:
		return c.Env, true
	case part.Key == "":
		return c.All, true
	}
	if items := c.Items(part); len(items) > 0 {
		return items[0].Sum, true
	}
	return Sum{}, false
}
