package main

import (
	"context"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("davit run", func() {
	// untilFirstRequest runs against a server that ends the run when it is asked for anything.
	untilFirstRequest := func(ctx context.Context, args ...string) (_ outcome, path string) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		paths := make(chan string, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case paths <- r.URL.Path:
			default:
			}
			cancel()
			w.WriteHeader(http.StatusServiceUnavailable)
		}))
		defer server.Close()
		GinkgoT().Setenv("DAVIT_KUBECONFIG", fileWith("kubeconfig", kubeconfigFor(server.URL)))

		result := davit(ctx, append([]string{"run", "--statefulsets=false"}, args...)...)
		select {
		case path = <-paths:
		default:
		}
		return result, path
	}

	It("logs JSON, looks for its key in the context's namespace, and exits 0 when it is told to end", func(ctx context.Context) {
		result, path := untilFirstRequest(ctx)

		Expect(result).To(And(HaveField("Status", 0), HaveField("Stderr", ContainSubstring(`"dryRun":false`))))
		Expect(path).To(Equal("/api/v1/namespaces/of-context/secrets/davit-digest-key"))
	})

	It("takes flags from DAVIT_ variables", func(ctx context.Context) {
		GinkgoT().Setenv("DAVIT_DRY_RUN", "true")
		GinkgoT().Setenv("DAVIT_NAMESPACES", "shop,billing")
		GinkgoT().Setenv("DAVIT_LOG_FORMAT", "text")
		GinkgoT().Setenv("DAVIT_OPERATOR_NAMESPACE", "of-variable")
		result, path := untilFirstRequest(ctx)

		Expect(result.Stderr).To(ContainSubstring(`namespaces="[shop billing]" dryRun=true`))
		Expect(path).To(ContainSubstring("/of-variable/"))
	})

	It("lets a flag win over its variable", func(ctx context.Context) {
		GinkgoT().Setenv("DAVIT_DRY_RUN", "true")
		GinkgoT().Setenv("DAVIT_NAMESPACES", "shop")
		result, _ := untilFirstRequest(ctx, "--dry-run=false", "-n", "billing")

		Expect(result.Stderr).To(ContainSubstring(`"namespaces":["billing"],"dryRun":false`))
	})

	DescribeTable("refuses a bad variable before it makes a request",
		func(ctx context.Context, name, value, message string) {
			GinkgoT().Setenv(name, value)
			result, path := untilFirstRequest(ctx)

			Expect(result).To(refusal(message))
			Expect(path).To(BeEmpty())
		},
		Entry(nil, "DAVIT_DRY_RUN", "maybe", `DAVIT_DRY_RUN="maybe" is not a valid bool`),
		Entry(nil, "DAVIT_RESTART_GRACE_PERIOD", "30", "add one, as in 30s or 5m"),
		Entry(nil, "DAVIT_RESTART_MAX_DELAY", "-1s", "restart-max-delay is negative"),
		Entry(nil, "DAVIT_NAMESPACES", "shop billing", "separate names with commas"),
		Entry(nil, "DAVIT_CONTEXT", "other", "check --kubeconfig, --context and KUBECONFIG"),
	)
})
