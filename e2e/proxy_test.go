//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

// proxy stands between davit and the API server. It notes writes, and can expire watches and hold a patch back.
type proxy struct {
	forward *httputil.ReverseProxy

	mu         sync.Mutex
	writes     []string
	watches    context.Context // Open watches end with it.
	endWatches context.CancelFunc
	oldest     int // A watch may not resume from a version below this.
	refuse     http.HandlerFunc
	refusals   int
	holding    chan<- *http.Request // takes the next patch
}

// throughProxy routes the account's davit through a new proxy.
func (a *account) throughProxy() *proxy {
	GinkgoHelper()
	p := &proxy{forward: httputil.NewSingleHostReverseProxy(must(url.Parse(a.config.Host)))}
	p.forward.Transport = must(rest.TransportFor(a.config))
	p.forward.ErrorLog = log.New(GinkgoWriter, "proxy: ", 0)
	p.forward.ModifyResponse = func(answer *http.Response) error {
		answer.Body = endsCleanly{answer.Body}
		return nil
	}
	p.watches, p.endWatches = context.WithCancel(ctx)
	front := httptest.NewServer(p)
	DeferCleanup(front.Close)
	a.config = &rest.Config{Host: front.URL}
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	watching, _ := strconv.ParseBool(query.Get("watch"))
	from, _ := strconv.Atoi(query.Get("resourceVersion"))
	resuming := watching && from > 0 && query.Get("sendInitialEvents") != "true"

	p.mu.Lock()
	answer, watches := p.forward.ServeHTTP, p.watches
	if r.Method != http.MethodGet {
		p.writes = append(p.writes, r.Method+" "+r.URL.Path)
	}
	if holding := p.holding; holding != nil && r.Method == http.MethodPatch {
		p.holding = nil
		answer = func(_ http.ResponseWriter, r *http.Request) {
			held := r.Clone(ctx)
			body, _ := io.ReadAll(r.Body) // A patch that is cut short fails its spec later.
			held.Body = io.NopCloser(bytes.NewReader(body))
			holding <- held
			<-r.Context().Done()
		}
	}
	if resuming && from < p.oldest {
		answer = p.refuse
		p.refusals++
	}
	p.mu.Unlock()

	request, end := context.WithCancel(r.Context())
	defer end()
	if watching {
		defer context.AfterFunc(watches, end)()
	}
	answer(w, r.WithContext(request))
}

// expire ends every watch, and holds new requests until edit has returned its resource version.
// A watch that resumes from before that edit is then refused, so only a new list can reveal it.
func (p *proxy) expire(refuse http.HandlerFunc, edit func() string) {
	GinkgoHelper()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endWatches()
	p.watches, p.endWatches = context.WithCancel(ctx)
	p.refuse, p.oldest = refuse, must(strconv.Atoi(edit()))
}

// holdPatch keeps the patch that cause leads to from the server, and never answers it.
// deliver sends it on, however late, and returns the server's status.
func (p *proxy) holdPatch(cause func()) (deliver func() int) {
	GinkgoHelper()
	holding := make(chan *http.Request, 1)
	p.mu.Lock()
	p.holding = holding
	p.mu.Unlock()
	cause()
	var held *http.Request
	Eventually(holding).Should(Receive(&held))
	return func() int {
		answer := httptest.NewRecorder()
		p.forward.ServeHTTP(answer, held)
		return answer.Code
	}
}

func (p *proxy) seen() (writes []string, refusals int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.writes), p.refusals
}

const expiredStatus = `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 410,
	"reason": "Expired", "message": "too old resource version"}`

func expiredResponse(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusGone)
	fmt.Fprintln(w, expiredStatus)
}

func expiredEvent(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"type": "ERROR", "object": %s}`, expiredStatus)
}

// endsCleanly makes a watch that the proxy ends look like one that reached its time-out.
type endsCleanly struct{ io.ReadCloser }

func (b endsCleanly) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if err != nil {
		err = io.EOF
	}
	return n, err
}
