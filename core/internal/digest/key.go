package digest

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/davit-operator/davit/core/port"
)

const (
	keySecretName = "davit-digest-key"
	keyField      = "key"
	minKeyBytes   = 16
)

// Key is the projection of the Secret that holds the key.
type Key []byte

// Projected implements [port.View].
func (Key) Projected() {}

// ProjectKey is a [port.Projection].
func ProjectKey(object runtime.Object) port.View {
	if secret, ok := object.(*corev1.Secret); ok {
		return Key(slices.Clone(secret.Data[keyField]))
	}
	return nil
}

// KeyRef names that Secret in the operator's namespace.
func KeyRef(namespace string) port.Ref {
	return port.Ref{Resource: port.Resource{Version: "v1", Plural: "secrets", Kind: "Secret"}, Namespace: namespace, Name: keySecretName}
}

// KeySecret is the Secret to create for a new key.
func KeySecret(namespace string, key []byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: keySecretName},
		Immutable:  ptr.To(true),
		Data:       map[string][]byte{keyField: key},
	}
}

// Unfit says why a key that was read from the namespace must not be used, or is nil.
func (k Key) Unfit(namespace string) *port.Failure {
	if len(k) >= minKeyBytes {
		return nil
	}
	return &port.Failure{Class: port.Refused, Message: fmt.Sprintf(
		"%s has no %q of at least %d bytes; delete it, and davit makes a new one without restarting anything",
		KeyRef(namespace), keyField, minKeyBytes)}
}
