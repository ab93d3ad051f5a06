package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("davit explain", func() {
	// The cluster has the Deployment of-context/web, which has only Wave's opt-in, and nothing else.
	const web = `{"metadata":{"namespace":"of-context","name":"web","resourceVersion":"1","annotations":{"wave.pusher.com/update-on-config-change":"true"}},
		"spec":{"template":{"spec":{"containers":[{"name":"main"}]}}}}`
	kinds := map[string]string{"configmaps": `"apiVersion":"v1","kind":"ConfigMapList",`, "secrets": `"apiVersion":"v1","kind":"SecretList",`}
	BeforeEach(func() {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			switch last := path.Base(r.URL.Path); {
			case strings.HasSuffix(r.URL.Path, "/of-context/deployments/web"):
				_, _ = fmt.Fprint(w, web)
			case r.URL.Query().Has("watch"):
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			case r.URL.Query().Has("limit"):
				_, _ = fmt.Fprintf(w, `{%s"metadata":{"resourceVersion":"1"},"items":[%s]}`, kinds[last], map[string]string{"deployments": web}[last])
			default:
				w.WriteHeader(http.StatusNotFound)
			}
		}))
		DeferCleanup(server.Close)
		GinkgoT().Setenv("KUBECONFIG", fileWith("kubeconfig", kubeconfigFor(server.URL)))
	})

	DescribeTable("answers",
		func(ctx context.Context, line string, status int, verdict string) {
			result := davit(ctx, strings.Fields("explain "+line)...)
			Expect(result).To(And(HaveField("Status", status), HaveField("Stdout", HavePrefix(verdict))), result.Stderr)
		},
		Entry(nil, "deployment/web", 0, "of-context/deployment/web is current\n"),
		Entry(nil, "deploy web --leader-elect --listen=:8080", 0, "of-context/deployment/web is current\n"),
		Entry(nil, "deploy/web --restart-annotations=xing", 0, "of-context/deployment/web is not tracked\n"),
		Entry(nil, "deploy/web --compat reloader", 0, "of-context/deployment/web is not tracked\n"),
		Entry(nil, "deploy/web --compat reloader -- --auto-reload-all --enable-ha", 0, "of-context/deployment/web is current\n"),
		Entry(nil, "deploy/web -n shop", 1, "shop/deployment/web does not exist\n"),
		Entry(nil, "shop/deploy/web --namespaces billing", 0, "shop/deployment/web is not watched"),
	)

	It("warns on stderr that it found no digest key", func(ctx context.Context) {
		Expect(davit(ctx, "explain", "deploy/web").Stderr).To(HavePrefix("Warning: of-context/secret/davit-digest-key does not exist"))
	})

	It("asks a running davit, with no kubeconfig", func(ctx context.Context) {
		address := addressIn(inBackground("run", "--dry-run"), "listening")
		Eventually(page).WithArguments(address, "/readyz").Should(HavePrefix("200"))

		Expect(davit(ctx, "explain", "of-context/deploy/web", "--from", address, "--kubeconfig=nowhere")).To(
			And(HaveField("Status", 0), HaveField("Stdout", HavePrefix("of-context/deployment/web is not tracked\n"))))
	})

	DescribeTable("refuses",
		func(ctx context.Context, line, message string) {
			Expect(davit(ctx, strings.Fields("explain "+line)...)).To(refusal(message))
		},
		Entry(nil, "", "name one workload"),
		Entry(nil, "web", "name one workload"),
		Entry(nil, "deploy/web deploy/api", "name one workload"),
		Entry(nil, "shop/deploy/web -n billing", "give the namespace once"),
		Entry(nil, "deploy/web -- --auto-reload-all", "name it with --compat"),
		Entry(nil, "deploy/web --compat flux", "cannot stand in"),
		Entry(nil, "deploy/web --compat xing -- -r soon", `invalid argument "soon"`),
		Entry(nil, "deploy/web --compat xing --restart-max-concurrent 1", "move --restart-max-concurrent after --"),
		Entry(nil, "deploy/web --from 127.0.0.1:0 --restart-max-concurrent 1", "leave --restart-max-concurrent out"),
		Entry(nil, "deploy/web --from ftp://localhost", "write it as http://localhost:8080"),
	)
})
