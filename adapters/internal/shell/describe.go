package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"
)

// maxConfigBytes bounds what a hook prints for --config.
const maxConfigBytes = 1 << 20

// Config returns what a hook prints for --config. Root is its working folder. A timeout of zero is no limit.
func (r *Runner) Config(ctx context.Context, name, program string, timeout time.Duration) ([]byte, error) {
	r.prepare()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &capped{overflow: cancel}
	_, err := process{
		program: program, dir: r.Root, args: []string{"--config"}, env: r.env,
		stdout: out, stderr: io.Discard, timeout: timeout, grace: cmp.Or(r.Grace, Grace), logger: r.logger.With("hook", name),
	}.run(ctx)
	if out.full {
		err = fmt.Errorf("it prints more than %d MiB; print the config alone and exit", maxConfigBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("hook %s: --config failed: %w", name, err)
	}
	return out.text, nil
}

type capped struct {
	text     []byte
	full     bool
	overflow func()
}

func (c *capped) Write(p []byte) (int, error) {
	if c.full = c.full || len(c.text)+len(p) > maxConfigBytes; c.full {
		c.overflow()
	} else {
		c.text = append(c.text, p...)
	}
	return len(p), nil
}
