package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"
)

// maxConfigBytes bounds what a hook prints for --config.
const maxConfigBytes = 1 << 20

// Config returns what a hook prints for --config. Root is its working folder. A timeout of zero is no limit.
func (r *Runner) Config(ctx context.Context, name, program string, timeout time.Duration) ([]byte, error) {
	r.prepare()
	output, err := r.config(ctx, program, timeout, r.logger.With("hook", name))
	if err != nil {
		return nil, fmt.Errorf("hook %s: --config failed: %w", name, err)
	}
	return output, nil
}

func (r *Runner) config(ctx context.Context, program string, timeout time.Duration, logger *slog.Logger) ([]byte, error) {
	var variables []string
	if r.lends {
		folder, err := newFolder(r.TempDir, false)
		if err != nil {
			return nil, err
		}
		defer folder.release(logger)
		if variables, err = r.lendLibrary(folder); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &capped{overflow: cancel}
	_, err := process{
		program: program, dir: r.Root, args: []string{"--config"}, env: append(r.env, variables...),
		stdout: out, stderr: io.Discard, timeout: timeout, grace: cmp.Or(r.Grace, Grace), logger: logger,
	}.run(ctx)
	if out.full {
		return nil, fmt.Errorf("it prints more than %d MiB; print the config alone and exit", maxConfigBytes>>20)
	}
	return out.text, err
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
