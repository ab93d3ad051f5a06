package operator

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
)

// cluster is a stub of an API server, with Deployments that all read the ConfigMap app.
// Only edits of that ConfigMap reach a watch, so a spec knows every input that the loop gets.
type cluster struct {
	server                            *httptest.Server
	records, restarts, events, leases gate
	watching                          atomic.Int32 // watches that are open, but for the Lease's
	unauthorized                      atomic.Bool
	watches, lists                    atomic.Int32
	edits                             chan *corev1.ConfigMap

	mu        sync.Mutex
	version   int
	workloads []*appsv1.Deployment
	lease     *coordinationv1.Lease
	app       *corev1.ConfigMap // as last edited
	requests  []string
	canned    []canned
}

type canned struct {
	pattern *regexp.Regexp
	status  int
	body    string
}

// gate counts the requests of one sort, and can hold back their answers.
type gate struct {
	arrived, abandoned atomic.Int32
	held               atomic.Pointer[chan struct{}]
}

func (g *gate) hold()      { g.held.Store(new(make(chan struct{}))) }
func (g *gate) release()   { close(*g.held.Load()) }
func (g *gate) count() int { return int(g.arrived.Load()) }

func (g *gate) pass(r *http.Request) {
	g.arrived.Add(1)
	if held := g.held.Load(); held != nil {
		select {
		case <-*held:
		case <-r.Context().Done():
			g.abandoned.Add(1)
		}
	}
}

func newCluster(workloads int) *cluster {
	c := &cluster{version: 1, edits: make(chan *corev1.ConfigMap, 1)}
	for i := range workloads {
		d := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: strconv.Itoa(i), ResourceVersion: "1",
			Annotations: map[string]string{"davit.dev/restart": "true"}}}
		d.Spec.Template.Spec.Containers = []corev1.Container{{EnvFrom: []corev1.EnvFromSource{
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "app"}}}}}}
		d.Status = appsv1.DeploymentStatus{Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}
		c.workloads = append(c.workloads, d)
	}
	c.server = httptest.NewServer(c)
	DeferCleanup(c.server.Close)
	return c
}

func (c *cluster) config() *rest.Config { return &rest.Config{Host: c.server.URL, QPS: -1} }

func appAt(version int) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "app", ResourceVersion: strconv.Itoa(version)},
		Data:       map[string]string{"level": strconv.Itoa(version)},
	}
}

func (c *cluster) edit() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.version++
	c.app = appAt(c.version)
	c.edits <- c.app
}

func (c *cluster) bookmark() {
	c.edits <- &corev1.ConfigMap{TypeMeta: appAt(1).TypeMeta, ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1"}}
}

func (c *cluster) holder() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return ptr.Deref(c.lease.Spec.HolderIdentity, "")
}

func (c *cluster) serveLease(w http.ResponseWriter, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(body) > 0 {
		c.version++
		c.lease = &coordinationv1.Lease{}
		_ = runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), body, c.lease)
		c.lease.ResourceVersion = strconv.Itoa(c.version)
	}
	if c.lease == nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	_ = json.NewEncoder(w).Encode(c.lease)
}

func (c *cluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, _ := io.ReadAll(r.Body)
	switch last := path.Base(r.URL.Path); {
	case c.note(w, r):
	case c.unauthorized.Load():
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Query().Has("watch"):
		c.watches.Add(1)
		c.watch(w, r, last)
	case strings.Contains(r.URL.Path, "/leases"):
		c.leases.pass(r)
		c.serveLease(w, body)
	case r.Method == http.MethodPatch && strings.Contains(string(body), `"spec":`):
		c.restarts.pass(r)
		c.patch(w, last, body)
	case r.Method == http.MethodPatch:
		c.records.pass(r)
		c.patch(w, last, body)
	case last == "events":
		c.events.pass(r)
		_, _ = io.WriteString(w, "{}")
	case last == "davit-digest-key":
		_ = json.NewEncoder(w).Encode(corev1.Secret{Data: map[string][]byte{"key": make([]byte, 32)}})
	case path.Base(path.Dir(r.URL.Path)) == "deployments":
		c.get(w, last)
	default:
		c.lists.Add(1)
		c.list(w, r, last)
	}
}

func (c *cluster) list(w io.Writer, r *http.Request, plural string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	items := map[string]any{"configmaps": []any{cmp.Or(c.app, appAt(1))}, "deployments": c.workloads}[plural]
	if strings.Contains(r.URL.Path, "/namespaces/") && !strings.Contains(r.URL.Path, "/shop/") {
		items = nil
	}
	list := map[string]any{"metadata": metav1.ListMeta{ResourceVersion: "1"}, "items": items}
	if kind, ok := map[string]string{"configmaps": "ConfigMapList", "secrets": "SecretList"}[plural]; ok {
		list["apiVersion"], list["kind"] = "v1", kind
	}
	_ = json.NewEncoder(w).Encode(list)
}

func (c *cluster) get(w http.ResponseWriter, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i, err := strconv.Atoi(name); err == nil && i < len(c.workloads) {
		_ = json.NewEncoder(w).Encode(c.workloads[i])
		return
	}
	w.WriteHeader(http.StatusNotFound)
}

// answer replaces the answer to each request whose method and URL match the pattern.
func (c *cluster) answer(pattern string, status int, body string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.canned = append(c.canned, canned{regexp.MustCompile(pattern), status, body})
}

// note logs the request, and reports whether it had a canned answer.
func (c *cluster) note(w http.ResponseWriter, r *http.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := r.Method + " " + r.URL.String()
	c.requests = append(c.requests, line)
	for _, a := range c.canned {
		if a.pattern.MatchString(line) {
			w.WriteHeader(a.status)
			_, _ = io.WriteString(w, a.body)
			return true
		}
	}
	return false
}

// takeRequests empties the log.
func (c *cluster) takeRequests() (lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lines, c.requests = c.requests, nil
	return lines
}

func (c *cluster) watch(w http.ResponseWriter, r *http.Request, plural string) {
	if plural != "leases" {
		c.watching.Add(1)
		defer c.watching.Add(-1)
	}
	edits := c.edits
	if plural != "configmaps" {
		edits = nil
	}
	for {
		_ = http.NewResponseController(w).Flush()
		select {
		case edited := <-edits:
			change := "MODIFIED"
			if edited.Name == "" {
				change = "BOOKMARK"
			}
			_ = json.NewEncoder(w).Encode(map[string]any{"type": change, "object": edited})
		case <-r.Context().Done():
			return
		}
	}
}

func (c *cluster) patch(w io.Writer, name string, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i, _ := strconv.Atoi(name)
	d := c.workloads[i]
	_ = json.Unmarshal(body, d)
	c.version++
	d.Generation, d.ResourceVersion = d.Generation+1, strconv.Itoa(c.version)
	_ = json.NewEncoder(w).Encode(d)
}
