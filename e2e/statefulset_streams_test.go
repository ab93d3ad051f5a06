//go:build e2e

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// hang is the exit code of a command that never ends.
const hang = -1

// streams stands in for the kubelets' endpoint for commands, to which the API server connects. It runs none.
type streams struct {
	url  string
	mu   sync.Mutex
	pods map[string]podCommands
}

// podCommands is how commands end in one pod, and what has come of them.
type podCommands struct {
	Exit        int
	Begun, Open int
	Last        string // the container and the command
	Input       bool   // some command has asked for it
}

var commands = streams{pods: map[string]podCommands{}}

func (s *streams) listen() (port int32) {
	routes := http.NewServeMux()
	routes.HandleFunc("/exec/{namespace}/{pod}/{container}", s.serve)
	web := httptest.NewTLSServer(routes)
	DeferCleanup(web.Close)
	s.url = web.URL
	return int32(web.Listener.Addr().(*net.TCPAddr).Port)
}

func (s *streams) update(namespace, pod string, edit func(*podCommands)) podCommands {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.pods[namespace+"/"+pod]
	edit(&state)
	s.pods[namespace+"/"+pod] = state
	return state
}

func (s *streams) in(namespace, pod string) podCommands {
	return s.update(namespace, pod, func(*podCommands) {})
}

func (s *streams) endWith(exit int, namespace, pod string) {
	s.update(namespace, pod, func(p *podCommands) { p.Exit = exit })
}

func (s *streams) serve(w http.ResponseWriter, r *http.Request) {
	if _, err := httpstream.Handshake(r, w, []string{remotecommand.StreamProtocolV4Name}); err != nil {
		return
	}
	opened := make(chan func() httpstream.Stream, 4)
	connection := spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, accepted <-chan struct{}) error {
		opened <- func() httpstream.Stream { <-accepted; return stream }
		return nil
	})
	if connection == nil {
		return
	}
	defer connection.Close()
	namespace, pod, query := r.PathValue("namespace"), r.PathValue("pod"), r.URL.Query()
	exit := s.update(namespace, pod, func(p *podCommands) {
		p.Begun, p.Open, p.Input = p.Begun+1, p.Open+1, p.Input || query.Has(corev1.ExecStdinParam)
		p.Last = r.PathValue("container") + ": " + strings.Join(query[corev1.ExecCommandParam], " ")
	}).Exit
	defer s.update(namespace, pod, func(p *podCommands) { p.Open-- })

	for {
		select {
		case <-connection.CloseChan():
			return
		case accept := <-opened:
			stream := accept()
			if exit == hang {
				continue
			}
			if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeError {
				_ = json.NewEncoder(stream).Encode(statusOfExit(exit)) // The caller reports a broken stream.
			}
			_ = stream.Close()
		}
	}
}

func statusOfExit(code int) metav1.Status {
	if code == 0 {
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	return metav1.Status{Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason, Details: &metav1.StatusDetails{
		Causes: []metav1.StatusCause{{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(code)}},
	}}
}
