package restart

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/peer"
)

const namedList = "configmap.reloader.stakater.com/reload"

// projected is the view of a Deployment in shop with these annotations, whose container has the ConfigMap app as variables.
func projected(pairs ...string) port.View {
	web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", Annotations: map[string]string{}}}
	for i := 0; i < len(pairs); i += 2 {
		web.Annotations[pairs[i]] = pairs[i+1]
	}
	web.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	web.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", EnvFrom: []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "app"}}}}}}
	settings := &Settings{Shared: []string{"platform"}, Peers: peer.Settings{Reloader: peer.NewReloader(), Xing: &peer.Xing{}, Wave: true}}
	return newProjector(settings).workloads(Kind{Resource: deployments})(web)
}

func optedIn(pairs ...string) *view {
	return projected(append(pairs, optInAnnotation, "true")...).(*view)
}

func trackedIn(v *view) []string {
	var names []string
	for _, r := range v.references {
		if !r.unread {
			names = append(names, r.config.String())
		}
	}
	return names
}

var _ = DescribeTable("a list of configs reads alike", func(list string) {
	v := optedIn(onAnnotation, list, ignoreAnnotation, "cm/app")
	Expect(v.problems).To(BeEmpty())
	Expect(trackedIn(v)).To(ConsistOf("configmap/flags", "secret/db", "platform/secret/ca"))
},
	Entry("with commas", "configmap/flags,secret/db,platform/secret/ca"),
	Entry("in lines that end in CRLF", "configmap/flags,\r\nsecret/db\r\nplatform/secret/ca\r\n"),
	Entry("in kubectl's spellings", "ConfigMaps/flags Secret/db, shop/secret/db platform/secrets/ca"),
)

var _ = DescribeTable("a malformed annotation gets one complaint",
	func(key, value, cause string, holds bool) {
		v := optedIn(key, value)
		Expect(v.problems).To(ConsistOf(And(HavePrefix(key), ContainSubstring(cause))))
		Expect(len(v.problems[0])).To(BeNumerically("<", 500))
		Expect(v.invalid).To(Equal(map[bool]string{true: key}[holds]))
		Expect(trackedIn(v)).To(ContainElement("configmap/app"))
	},
	Entry("for a window", windowAnnotation, "at night", "five cron fields", true),
	Entry("for a strategy", strategyAnnotation, "delete", "write evict or rollout", true),
	Entry("for names with no kind", afterAnnotation, "api, db", "as in deployment/api", true),
	Entry("for a kind that is not watched", afterAnnotation, "cloneset/api", "--restart-kind", true),
	Entry("for too many to follow", afterAnnotation, strings.Repeat("deploy/a,", 33), "more than 32", true),
	Entry("for configs with no kind", onAnnotation, "flags, db", "as in configmap/app", false),
	Entry("for a namespace that is not shared", onAnnotation, "vault/secret/root", "--restart-shared-namespaces", false),
	Entry("for too many configs", ignoreAnnotation, strings.Repeat("cm/a,", 10_000), "more than 500", false),
	Entry("for a misspelled key", policyPrefix+"windows", "@daily 1h", "no such annotation", false),
	Entry("for a pattern", namedList, "x, (", "no regular expression", false),
	Entry("for too many patterns", namedList, strings.Repeat("a.*,", 100), "shorten the list", false),
)

var _ = DescribeTable("an opt-in", func(value string, want OmegaMatcher) { Expect(projected(optInAnnotation, value)).To(want) },
	Entry("counts in any letter case", "True", BeAssignableToTypeOf(&view{})),
	Entry("is off if it is false", "false", BeNil()),
	Entry("gets a complaint if it is neither", "yes", ConsistOf(ContainSubstring(`write "true"`))),
)

// FuzzAnnotations demands that any text gives few and short complaints, and references that a record can spell.
func FuzzAnnotations(f *testing.F) {
	for _, text := range []string{"", "evict", "a/b/c/d", "cm/a secret/b", "platform/cm/a", "platform/a,b", "deploy/web", "a|b, x{1,3}", "5m", "@daily 1h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, pairs := NewWithT(t), []string{waveOptIn, "true"}
		for _, key := range []string{
			windowAnnotation, afterAnnotation, onAnnotation, ignoreAnnotation, strategyAnnotation, namedList,
			wavePrefix + "extra-secrets", peer.NewReloader().Keys.PausePeriod,
		} {
			pairs = append(pairs, key, text)
		}
		v := optedIn(pairs...)
		g.Expect(len(v.problems)).To(BeNumerically("<=", maxComplaints))
		for _, r := range v.references {
			parsed, ok := parseReference(r.config.String(), r.part())
			parsed.unread = r.unread
			g.Expect(ok).To(BeTrue())
			g.Expect(parsed).To(Equal(r))
			g.Expect(r.config.from).To(BeElementOf("", "platform"))
		}
	})
}
