//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	watchingHooks  = 30
	watchedConfigs = 5000
	watchedSize    = 4096
	// probeHook runs last. It is the only one whose filter sees the key probeKey.
	probeHook, probeKey = "probe", "probe"

	raisedLimit = "1000"
)

var (
	shellOperatorArgs = []string{"start", "--kube-client-qps=" + raisedLimit, "--kube-client-burst=" + raisedLimit}

	davitWithHooks = &subject{name: "`davit run --hooks-dir`", program: davit,
		args: []string{"run", "--kube-api-qps=" + raisedLimit, "--kube-api-burst=" + raisedLimit}}
	asShellOperator = &subject{name: "`davit compat shell-operator`", program: davit,
		args: slices.Concat([]string{"compat", "shell-operator"}, shellOperatorArgs)}
	realShellOperator = &subject{name: string(shellOperator), program: shellOperator, args: shellOperatorArgs}

	hooks = &scene{
		name: "hooks", title: "30 hooks over 5,000 ConfigMaps of 4 KB, 50 edits that fire one other hook",
		edits: 50, subjects: []*subject{davitWithHooks, asShellOperator, realShellOperator},
	}
)

// filterShapes are the usual sorts of filter. Each hook's number makes its text and its results its own.
var filterShapes = []string{
	`.metadata.labels["slot-%d"]`,
	`{name: .metadata.name, tier: .metadata.labels.tier, hook: %d}`,
	`"\(.metadata.namespace)/\(.metadata.name)/%d"`,
	`(.data.blob // "")[%d:][:16]`,
	`select(.metadata.labels.tier == "web") | .data | keys + [%d]`,
}

// watchedConfig has one of the labels that the filters of the first shape read.
func watchedConfig(i int) *corev1.ConfigMap {
	meta := workloadMeta(i)
	meta.Labels = map[string]string{"tier": []string{"web", "db", "cache"}[i%3], fmt.Sprint("slot-", i%watchingHooks): meta.Name}
	return &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"blob": string(filler(i, watchedSize)), probeKey: firstMode}}
}

func (c *cluster) fillForHooks(ctx context.Context) error {
	if err := c.fill(ctx); err != nil {
		return err
	}
	return each(watchedConfigs, func(i int) error {
		return only(c.admin.CoreV1().ConfigMaps(namespace(i)).Create(ctx, watchedConfig(i), metav1.CreateOptions{}))
	})
}

// hookScript notes the time before it does anything else.
const hookScript = `#!%s
began=$EPOCHREALTIME
if [[ $1 == --config ]]; then
	echo '%s'
	exit
fi
cp "$BINDING_CONTEXT_PATH" "${0%%/*}/../runs/$began" && echo "$began ${0##*/}" >>"${0%%/*}/../journal"
`

// writeHooks makes the folders hooks and runs, and an empty journal.
func writeHooks(dir string) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return fmt.Errorf("the hooks need bash 5 or later: %w", err)
	}
	for _, name := range []string{"hooks", "runs"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			return err
		}
	}
	for i := range watchingHooks + 1 {
		name, binding := fmt.Sprintf("%02d", i), map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap", "keepFullObjectsInMemory": false,
			"jqFilter": fmt.Sprintf(filterShapes[i%len(filterShapes)], i),
		}
		if i == watchingHooks {
			name, binding["jqFilter"] = probeHook, ".data."+probeKey
			binding["nameSelector"] = map[string]any{"matchNames": []string{workloadMeta(0).Name}}
		}
		config, err := json.Marshal(map[string]any{"configVersion": "v1", "kubernetes": []any{binding}})
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "hooks", name), fmt.Appendf(nil, hookScript, bash, config), 0o700); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "journal"), nil, 0o600)
}

func hookArgs(who *subject, dir string) []string {
	args := append(slices.Clone(who.args), "--hooks-dir", filepath.Join(dir, "hooks"))
	if who == davitWithHooks {
		return args
	}
	return append(args, "--tmp-dir", filepath.Join(dir, "tmp"), "--debug-unix-socket", filepath.Join(dir, "socket"),
		"--listen-address", "127.0.0.1", "--listen-port", "0")
}
