package operator

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/davit-operator/davit/adapters/internal/shell"
	"github.com/davit-operator/davit/core"
	hookconfig "github.com/davit-operator/davit/internal/hook/config"
)

const (
	// configTimeout bounds --config unless --hook-timeout is set. Printing a config takes no hook that long.
	configTimeout = time.Minute
	configsAtOnce = 4
)

// LoadHooks finds the hooks in config.Hooks.Dir, asks each for its config, and fills config.Hooks.Loaded.
// It makes Dir absolute, and does nothing if that is empty. The error has the faults of all hooks, in hook order.
func LoadHooks(ctx context.Context, config *core.Config, p Processes) error {
	if config.Hooks.Dir == "" {
		return nil
	}
	found, err := shell.Discover(config.Hooks.Dir)
	if err != nil {
		return err
	}
	logger := cmp.Or(p.Logger, slog.New(slog.DiscardHandler))
	for _, skipped := range found.Skipped {
		if skipped.Suspect {
			logger.Warn("skipped a file in the hooks folder", "file", skipped.Name, "detail", skipped.Why)
		}
	}
	hooks, faults := readConfigs(ctx, found, p, config.Hooks.Timeout)
	if err := cmp.Or(ctx.Err(), errors.Join(faults...)); err != nil {
		return err
	}
	for _, hook := range hooks {
		for _, advice := range hookconfig.Advise(hook) {
			logger.Warn("a hook's config may not do what it is meant to", "detail", advice)
		}
	}
	config.Hooks.Dir, config.Hooks.Loaded = found.Root, hooks
	return nil
}

// readConfigs gives a config or an error for each hook.
func readConfigs(ctx context.Context, found shell.Found, p Processes, timeout time.Duration) ([]*hookconfig.Hook, []error) {
	hooks, faults := make([]*hookconfig.Hook, len(found.Hooks)), make([]error, len(found.Hooks))
	runner := p.runner(found.Root)
	var calls errgroup.Group
	calls.SetLimit(configsAtOnce)
	for i, name := range found.Hooks {
		calls.Go(func() error {
			path := filepath.Join(found.Root, name)
			output, err := runner.Config(ctx, name, path, cmp.Or(timeout, configTimeout))
			if err == nil {
				hooks[i], err = hookconfig.Parse(name, path, output)
			}
			faults[i] = err
			return nil
		})
	}
	_ = calls.Wait()
	return hooks, faults
}
