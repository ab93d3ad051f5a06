//go:build linux

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/davit-operator/davit/e2e/internal/netns"
	"github.com/davit-operator/davit/internal/controlplane"
)

const (
	exitMissed = 1
	exitBroken = 2
)

// binaries holds the path of each program that was given.
type binaries map[program]string

func main() {
	log.SetFlags(log.Ltime)
	klog.SetLogger(logr.Discard()) // Informers complain while the server restarts.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	status, err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = exitBroken
	}
	os.Exit(status)
}

func run(ctx context.Context) (status int, err error) {
	paths := map[program]*string{
		davit:         flag.String("davit", "bin/davit", "path of davit"),
		reloader:      flag.String("reloader", "", "path of Reloader"),
		xing:          flag.String("xing", "", "path of xing's controller"),
		shellOperator: flag.String("shell-operator", "", "path of shell-operator"),
		addonOperator: flag.String("addon-operator", "", "path of addon-operator"),
	}
	only := flag.String("scenes", "", "comma-separated scenes to run (default: all)")
	flag.Parse()
	given, err := findBinaries(paths)
	if err != nil {
		return 0, err
	}
	chosen, err := chooseScenes(*only)
	if err != nil {
		return 0, err
	}
	assets, err := controlplane.FindAssets(ctx, os.Stderr)
	if err != nil {
		return 0, err
	}
	if len(given) > 1 {
		if inside, status, err := netns.Enter(ctx); !inside {
			return status, err
		}
	}

	began := time.Now()
	var all results
	for _, s := range chosen {
		measured, err := s.play(ctx, assets, given)
		if err != nil {
			return 0, fmt.Errorf("scene %s: %w", s.name, err)
		}
		all = append(all, measured...)
	}
	verdicts := judge(all)
	fmt.Print(report(all, verdicts, given))
	fmt.Printf("\n%s; the run took %s.\n", machine(), time.Since(began).Round(time.Second))
	if slices.ContainsFunc(verdicts, verdict.missed) {
		return exitMissed, nil
	}
	return 0, nil
}

func findBinaries(paths map[program]*string) (binaries, error) {
	if *paths[davit] == "" {
		return nil, errors.New("-davit is empty; run `make build` and pass bin/davit")
	}
	given := binaries{}
	for name, path := range paths {
		if *path == "" {
			continue
		}
		absolute, err := filepath.Abs(*path)
		if err == nil {
			given[name], err = exec.LookPath(absolute)
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be run: %w; give the path of its built binary", name, err)
		}
	}
	return given, nil
}

func chooseScenes(list string) (chosen []*scene, err error) {
	if list == "" {
		return scenes, nil
	}
	var names []string
	for _, s := range scenes {
		names = append(names, s.name)
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			return nil, fmt.Errorf("there is no scene %q; choose among %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, scenes[i])
	}
	return chosen, nil
}
