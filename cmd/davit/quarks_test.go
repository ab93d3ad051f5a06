package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/davit-operator/davit/internal/quarks"
)

var _ = DescribeTable("under quarks-statefulset's name, it exits as that does",
	func(ctx context.Context, line string, status int, stream, text string) {
		result := davit(ctx, arguments(append([]string{"/usr/local/bin/quarks-statefulset"}, strings.Fields(line)...))...)
		Expect(result).To(And(HaveField("Status", status), HaveField(stream, MatchRegexp(text))))
	},
	Entry(nil, "version", 0, "Stdout", `^Quarks Statefulset Version: davit-\S+\nGo Version: go.*\nGo OS/Arch: \w+/\w+\n$`),
	Entry(nil, "--help", 0, "Stdout", `(?s)--monitored-id value.*\$MONITORED_ID.*--statefulsets-roll-in-turn +\[davit\]`),
	Entry(nil, "", 1, "Stderr", "give --operator-webhook-service-host"),
	Entry(nil, "-w 127.0.0.1 -p 0 -c absent", 1, "Stderr", "check --kubeconfig and KUBECONFIG"),
	Entry(nil, "start", 1, "Stderr", `unknown command "start"`),
)

var _ = It("prints the CRD that it would apply", func(ctx context.Context) {
	result := davit(ctx, "crd")
	printed := &apiextensionsv1.CustomResourceDefinition{}
	Expect(yaml.UnmarshalStrict([]byte(result.Stdout), printed)).To(Succeed())
	Expect(printed).To(Equal(quarks.CRD()))
	Expect(result.Stdout).NotTo(ContainSubstring("\nstatus:"))
})

var _ = DescribeTable("with no CRD installed, davit run",
	func(flag, readiness string) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) }))
		DeferCleanup(server.Close)
		GinkgoT().Setenv("KUBECONFIG", fileWith("kubeconfig", kubeconfigFor(server.URL)))
		log := inBackground("run", "--restart=false", flag)
		Eventually(page).WithArguments(addressIn(log, "listening"), "/readyz").Should(MatchRegexp(readiness))
	},
	Entry("is ready by default", "--dry-run", "^200"),
	Entry("is not if the job is asked for", "--statefulsets", "^503 .*is not installed"),
)
