package restart

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/davit-operator/davit/core/internal/digest"
	"github.com/davit-operator/davit/core/internal/mark"
	"github.com/davit-operator/davit/core/port"
)

// content is the projection of a ConfigMap or Secret. A nil *content is an absent config.
type content struct {
	digest.Content
	hash     mark.Hash     // only for Reloader
	checksum mark.Checksum // only for xing
	tags
}

// tags are what a config's own metadata tells Reloader.
type tags struct{ ignored, matched, unselected bool }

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

func contentFrom(object runtime.Object) *content { return &content{Content: digest.ContentOf(object)} }

func (c *content) equal(other *content) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.All == other.All && c.Env == other.Env && c.tags == other.tags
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
func (c *content) seenBy(r reference) []digest.Item {
	if c.as(r) == nil {
		return nil
	}
	return c.Items(r.reads())
}

// read returns the sum of what the reference reads, and false if that is absent.
func (c *content) read(r reference) (digest.Sum, bool) {
	if c.as(r) == nil {
		return digest.Sum{}, false
	}
	return c.Read(r.reads())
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
		case len(y) == 0 || len(x) > 0 && x[0].Key < y[0].Key:
			keys, x = append(keys, x[0].Key), x[1:]
		case len(x) == 0 || y[0].Key < x[0].Key:
			keys, y = append(keys, y[0].Key), y[1:]
		default:
			if x[0].Sum != y[0].Sum {
				keys = append(keys, x[0].Key)
			}
			x, y = x[1:], y[1:]
		}
	}
	return keys
}
