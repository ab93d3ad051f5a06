package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/core/port"
)

// failure classifies an error, and words it with its cause and its fix.
func (c *Client) failure(request port.Request, err error) *port.Failure {
	class, cause := c.classify(request, err)
	target := request.Header().Target
	subject := target.String()
	if target.Resource.Plural == "events" {
		subject = "an Event in " + target.Namespace // Its name tells people nothing.
	}
	f := &port.Failure{Class: class, Message: fmt.Sprintf("cannot %s %s: %s", request.Verb(), subject, cause)}
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok {
		f.RetryAfter = time.Duration(seconds) * time.Second
	}
	return f
}

func (c *Client) classify(request port.Request, err error) (port.Class, string) {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		return port.Unknown, c.unreachable(err)
	}
	status := answer.Status()
	switch code := int(status.Code); {
	// After etcd is restored from a backup, the version to watch from may lie in the future.
	case code == http.StatusGone, apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
		return port.Expired, status.Message
	case code == http.StatusConflict:
		return port.Conflict, status.Message
	case code == http.StatusNotFound && request.Verb() == "create" && request.Header().Target.Resource.Plural == "secrets":
		return port.NotFound, status.Message + "; create the namespace, or name another with --operator-namespace"
	case code == http.StatusNotFound:
		return port.NotFound, status.Message
	case code == http.StatusTooManyRequests:
		return port.Throttled, "the API server asks for fewer requests"
	case code == http.StatusUnauthorized:
		return port.Refused, "the API server does not accept davit's credentials; renew those in the kubeconfig, " +
			"or mount the ServiceAccount's token"
	case code == http.StatusForbidden && strings.Contains(status.Message, " cannot "+request.Verb()+" resource "):
		return port.Refused, status.Message + "; " + grant(request)
	case code >= http.StatusBadRequest && code < http.StatusInternalServerError && code != http.StatusRequestTimeout:
		return port.Refused, "the cluster refused: " + status.Message
	}
	return port.Unknown, "the API server failed: " + status.Message
}

func grant(request port.Request) string {
	target := request.Header().Target
	rule := fmt.Sprintf("{apiGroups: [%q], resources: [%s], verbs: [%s]}", target.Resource.Group, target.Resource.Plural, request.Verb())
	if target.Namespace == "" {
		return "add the rule " + rule + " to a ClusterRole bound to davit, or limit davit with --namespaces"
	}
	return "add the rule " + rule + " to a Role bound to davit in " + target.Namespace
}

func (c *Client) unreachable(err error) string {
	fix := "check that it runs and that --kubeconfig and --context name the right cluster"
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		fix = "check the certificate authority in the kubeconfig"
	}
	if strings.Contains(err.Error(), "getting credentials") {
		return fmt.Sprintf("the kubeconfig's credential plugin failed (%v); log in again, or mend its exec section", err)
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %s", requestTimeout)
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return fmt.Sprintf("the API server at %s is unreachable (%v); %s", c.Server, err, fix)
}
