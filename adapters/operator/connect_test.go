package operator

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
)

var _ = It("the Lease's client passes the rate limit by, and takes a new connection after a request that it gave up", func(ctx context.Context) {
	first, giveUp := context.WithCancel(ctx)
	defer giveUp()
	connections := make(chan string, 2)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if connections <- r.RemoteAddr; len(connections) == 1 {
			giveUp()
			<-r.Context().Done()
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	}))
	server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	DeferCleanup(server.Close)
	client, err := connectLeases(&rest.Config{
		Host: server.URL, TLSClientConfig: rest.TLSClientConfig{Insecure: true}, RateLimiter: flowcontrol.NewFakeNeverRateLimiter()})
	Expect(err).NotTo(HaveOccurred())

	_, err = client.Leases("davit").Get(first, "lock", metav1.GetOptions{})
	Expect(err).To(MatchError(context.Canceled))
	Expect(client.Leases("davit").Get(ctx, "lock", metav1.GetOptions{})).NotTo(BeNil())
	Expect(<-connections).NotTo(Equal(<-connections))
})
