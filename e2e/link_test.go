//go:build e2e

package e2e

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	"k8s.io/client-go/rest"
)

// link is a TCP path to the API server that a spec can cut. It keeps its port while it is cut, and
// hangs up on whoever connects.
type link struct {
	address string

	mu     sync.Mutex
	up     context.Context // Done while the link is cut.
	hangUp context.CancelFunc
}

// throughLink routes the account's davit over a new link.
func (a *account) throughLink() *link {
	GinkgoHelper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	l := &link{address: listener.Addr().String()}
	l.mend()
	DeferCleanup(l.cut)
	DeferCleanup(listener.Close)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go l.carry(conn)
		}
	}()
	a.config = rest.CopyConfig(a.config)
	a.config.Host = "https://" + l.address
	return l
}

func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hangUp()
}

func (l *link) mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.up, l.hangUp = context.WithCancel(ctx)
}

func (l *link) carry(near net.Conn) {
	defer near.Close()
	l.mu.Lock()
	open, done := context.WithCancel(l.up)
	l.mu.Unlock()
	defer done()

	far, err := new(net.Dialer).DialContext(open, "tcp", strings.TrimPrefix(server.Config.Host, "https://"))
	if err != nil {
		return
	}
	defer far.Close()
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // However it ends, the connection is over.
		done()
	}
	go pump(far, near)
	go pump(near, far)
	<-open.Done()
}
