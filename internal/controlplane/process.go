package controlplane

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

const (
	loopback = "127.0.0.1"

	startTimeout = 2 * time.Minute
	// killAtOnce, as envtest's StopTimeout, makes SIGKILL follow SIGTERM with no time to drain.
	killAtOnce = time.Nanosecond
	// startAttempts allows for another program taking a port between its choice and its use.
	startAttempts = 3
	tailLines     = 8
)

// process is a running child. envtest neither exposes its children nor waits for one that it has
// killed, so the end of the child's output stands for its exit.
type process struct {
	kill   func() error
	exited chan struct{}
	tail   []string // The last lines of output; readable once exited is closed.
}

// launch calls start with the file that the child must use for all its output. If start fails, the
// child is gone and the error ends with its last words.
func launch(name string, start func(output *os.File) error, kill func() error) (*process, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	p := &process{kill: kill, exited: make(chan struct{})}
	go p.collect(reader)

	err = start(writer)
	_ = writer.Close()
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("starting %s: %w; its output ended:\n%s", name, err, strings.Join(p.tail, ""))
	}
	return p, nil
}

func (p *process) collect(output io.ReadCloser) {
	defer close(p.exited)
	defer func() { _ = output.Close() }()
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if line != "" {
			p.tail = append(p.tail[max(0, len(p.tail)+1-tailLines):], "  "+line)
		}
		if err != nil {
			return
		}
	}
}

// stop kills the child and waits for its exit.
func (p *process) stop() {
	_ = p.kill() // envtest reports having had to kill as an error.
	<-p.exited
}

func retry(ctx context.Context, start func() (*process, error)) (p *process, err error) {
	for range startAttempts {
		if p, err = start(); err == nil || ctx.Err() != nil {
			break
		}
	}
	return p, err
}

// removeAll deletes a scratch folder. A failure costs only disk space, and no caller could mend it.
func removeAll(dir string) { _ = os.RemoveAll(dir) }
