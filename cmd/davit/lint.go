package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/davit-operator/davit/adapters/operator"
)

type lintFlags struct {
	env     []string
	timeout time.Duration
	strict  bool
}

func lintCommand() *cobra.Command {
	var f lintFlags
	cmd := &cobra.Command{
		Use:   "lint DIR",
		Short: "Check the configs of the hooks in a folder, with no cluster",
		Long: `Run each hook in a folder with --config, and check what it prints as "davit run" would.
Hooks get PATH, an empty HOME and what --env gives them, and none of your other variables.

Exit status: 0 if all are in order, 1 if a hook has a fault, 2 if the folder is wrong or has no hooks.`,
		Example: `  davit lint hooks/
  davit lint --strict --env NAMESPACE=shop hooks/`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("davit lint takes one folder of hooks, as in `davit lint hooks/`")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			checks, err := f.check(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return f.report(cmd.OutOrStdout(), args[0], checks)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.env, "env", nil, "give hooks this variable, as `NAME=VALUE`; repeatable")
	flags.DurationVar(&f.timeout, "hook-timeout", 10*time.Second, "how long a hook may take to print its config")
	flags.BoolVar(&f.strict, "strict", false, "fail on warnings too")
	return cmd
}

func (f *lintFlags) check(ctx context.Context, dir string) ([]operator.HookCheck, error) {
	for _, variable := range f.env {
		if strings.Index(variable, "=") < 1 {
			return nil, fmt.Errorf("--env %q is not NAME=VALUE; give both, as in --env NAMESPACE=shop", variable)
		}
	}
	if f.timeout <= 0 {
		return nil, errors.New("--hook-timeout is not positive; give a duration such as 30s")
	}
	home, err := os.MkdirTemp("", "davit-lint-")
	if err != nil {
		return nil, fmt.Errorf("cannot make an empty HOME for the hooks: %w; name a writable folder with TMPDIR", err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	// With no kubeconfig at all, kubectl would try localhost:8080. This one's server is no address.
	const noCluster = `{"apiVersion": "v1", "kind": "Config", "current-context": "none",
		"contexts": [{"name": "none", "context": {"cluster": "none"}}],
		"clusters": [{"name": "none", "cluster": {"server": "no-cluster://davit-lint.invalid"}}]}`
	kubeconfig, empty := filepath.Join(home, "kubeconfig"), filepath.Join(home, "home")
	if err := errors.Join(os.WriteFile(kubeconfig, []byte(noCluster), 0o600), os.Mkdir(empty, 0o700)); err != nil {
		return nil, fmt.Errorf("cannot make an empty HOME for the hooks: %w", err)
	}
	env := append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + empty, "KUBECONFIG=" + kubeconfig}, f.env...)
	return operator.CheckHooks(ctx, dir, f.timeout, operator.Processes{Env: env})
}

func (f *lintFlags) report(out io.Writer, dir string, checks []operator.HookCheck) error {
	var hooks, failed, warnings int
	for _, check := range checks {
		warnings += len(check.Warnings)
		verdict, details := "ok  ", check.Warnings
		if len(details) > 0 {
			verdict = "warn"
		}
		switch {
		case check.Skipped != "":
			_, _ = fmt.Fprintf(out, "%s %s: %s\n", strings.Replace(verdict, "ok  ", "skip", 1), check.Name, check.Skipped)
			continue
		case check.Fault != nil:
			verdict, details = "FAIL", strings.Split(check.Fault.Error(), "\n")
			failed++
		}
		hooks++
		_, _ = fmt.Fprintln(out, verdict, check.Name)
		for _, detail := range details {
			_, _ = fmt.Fprintln(out, "    ", strings.TrimPrefix(detail, "hook "+check.Name+": "))
		}
	}
	if hooks == 0 {
		return fmt.Errorf("%s holds no hooks; a hook is an executable file outside folders named lib", dir)
	}
	_, _ = fmt.Fprintf(out, "%d passed, %d failed, %d to look at\n", hooks-failed, failed, warnings)
	if failed > 0 || f.strict && warnings > 0 {
		return exitStatus(exitFailed)
	}
	return nil
}
