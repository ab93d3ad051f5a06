// Package shell finds hooks and runs them as processes.
//
// Whatever a hook does, its run ends in bounded memory and leaves no process and no file.
// Times here are the wall clock's, even in the simulator, since processes know no other.
package shell

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/davit-operator/davit/core/port"
	"github.com/davit-operator/davit/internal/hook/library"
)

// Grace is how long a hook has between TERM and KILL, and how long its children may keep its output open after it.
// It is shorter than the time between a leader's stepping down and the end of its Lease.
const Grace = 3 * time.Second

// Runner is safe for concurrent use. Its fields must not change after the first call.
type Runner struct {
	// Root is the hooks folder.
	Root string
	// Env is the environment of each hook. Nil inherits davit's.
	Env []string
	// TempDir gets a folder for each run. Empty means the system's.
	TempDir   string
	KeepFiles bool
	// Logger gets the hooks' output. Nil drops it.
	Logger *slog.Logger
	// ProxyJSON makes one record of a JSON array on several lines, as it always does of an object.
	ProxyJSON bool
	// Grace replaces the constant of that name, unless it is zero.
	Grace time.Duration

	once   sync.Once
	env    []string
	logger *slog.Logger
	// lends says that hooks get the shell library from davit.
	lends bool
}

func (r *Runner) prepare() {
	r.once.Do(func() {
		if r.env = slices.Clip(r.Env); r.env == nil {
			r.env = slices.Clip(os.Environ())
		}
		r.logger = cmp.Or(r.Logger, slog.New(slog.DiscardHandler))
		r.lends = absent(library.Path) && mentionsLibrary(r.Root)
		adoptOrphans()
	})
}

// Run carries out a request, and returns once its processes have ended and its files are gone.
func (r *Runner) Run(ctx context.Context, request port.Run) port.Ran {
	r.prepare()
	ran := port.Ran{ID: request.ID}
	contents := make([][]byte, len(request.Files))
	if err := r.run(ctx, request, &ran.Usage, contents); err != nil {
		ran.Failure = &port.Failure{Class: port.Unknown, Message: request.Name + " FAILED: " + err.Error()}
	}
	if request.Read != nil {
		ran.View = request.Read(contents, ran.Failure != nil)
	}
	return ran
}

func (r *Runner) run(ctx context.Context, request port.Run, usage *port.Usage, contents [][]byte) error {
	fields := make([]any, len(request.Fields))
	for i, field := range request.Fields {
		fields[i] = slog.String(field.Key, field.Value)
	}
	logger := r.logger.With(fields...)

	folder, err := newFolder(r.TempDir, r.KeepFiles)
	if err != nil {
		return err
	}
	defer folder.release(logger)
	paths, variables, err := folder.fill(request.Files)
	if err != nil {
		return err
	}
	if r.lends {
		more, err := r.lendLibrary(folder)
		if err != nil {
			return err
		}
		variables = append(variables, more...)
	}

	stdout, stderr := newSplitter(logger, "stdout", r.ProxyJSON), newSplitter(logger, "stderr", r.ProxyJSON)
	*usage, err = process{
		program: request.Program, dir: request.Dir, args: request.Args, env: append(r.env, variables...),
		stdout: stdout, stderr: stderr, timeout: request.Timeout, grace: cmp.Or(r.Grace, Grace), logger: logger,
	}.run(ctx)
	stdout.Flush()
	stderr.Flush()

	for i, file := range request.Files {
		if file.Content != nil {
			continue
		}
		var unread error
		if contents[i], unread = readOutput(paths[i]); unread != nil && err == nil {
			err = fmt.Errorf("%s %w", describe(file), unread)
		}
	}
	return err
}

func describe(file port.File) string {
	if len(file.Variables) == 0 {
		return "the file " + file.Pattern
	}
	return "the file at $" + file.Variables[0]
}
