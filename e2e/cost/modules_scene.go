//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	moduleCount      = 40
	modulesNamespace = "addons"
	modulesConfigMap = "addon-operator"

	// modulesLimit is every client's rate and burst. Only the burst of addon-operator's Helm client can be set,
	// so this has to be more than all the requests of a converge.
	modulesLimit = 10_000
)

var (
	addonOperatorArgs = slices.Concat([]string{"start", "--namespace", modulesNamespace},
		limits("kube-client"), limits("helm-monitor-kube-client"), limits("object-patcher-kube-client"))

	davitWithModules = &subject{name: "`davit run --modules-dir`", program: davit,
		args: append([]string{"run", "--operator-namespace", modulesNamespace}, limits("kube-api")...)}
	asAddonOperator = &subject{name: "`davit compat addon-operator`", program: davit,
		args: slices.Concat([]string{"compat", "addon-operator"}, addonOperatorArgs)}
	realAddonOperator = &subject{name: string(addonOperator), program: addonOperator, args: addonOperatorArgs}

	modules = &scene{
		name: "modules", title: "40 numbered modules, each with a small chart and a hook",
		moduleOrder: func(i int) int { return 10 * (i + 1) },
		subjects:    []*subject{davitWithModules, asAddonOperator, realAddonOperator},
	}
	parallel = &scene{
		name: "parallel", title: "the same modules, all of one order",
		moduleOrder: func(int) int { return 10 },
		subjects:    modules.subjects,
	}
)

func limits(client string) []string {
	return []string{fmt.Sprintf("--%s-qps=%d", client, modulesLimit), fmt.Sprintf("--%s-burst=%d", client, modulesLimit)}
}

// moduleName is its values key too.
func moduleName(i int) string { return fmt.Sprintf("app%02d", i) }

// moduleChart sums up in its ConfigMap a static value, one from the operator's ConfigMap, and one from the hook.
const moduleChart = `{{- $own := index .Values .Chart.Name }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  summary: {{ printf "%s %s %s" .Values.global.cluster $own.mode $own.token | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {app: {{ .Release.Name }}}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: main
          image: {{ $own.image }}
          ports: [{containerPort: 8080}]
          envFrom: [{configMapRef: {name: {{ .Release.Name }}}}]
          resources: {{ toJson $own.resources }}
`

const moduleValues = `%s:
  mode: static
  replicas: 2
  image: app:1
  resources: {requests: {cpu: 10m, memory: 32Mi}}
`

// moduleHook starts no other program. It takes bash, its binding, its name, the journal, and what it does.
const moduleHook = `#!%s
began=$EPOCHREALTIME
if [[ $1 == --config ]]; then
	echo '{"configVersion": "v1", "%s": 1}'
	exit
fi
echo "$began %s" >>%q
%s
`

// lastHook is the global hook whose start ends a converge.
const lastHook = "afterAll"

// writeModules makes the folders modules and global-hooks, and an empty journal.
func (s *scene) writeModules(dir string) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return fmt.Errorf("the hooks need bash 5 or later: %w", err)
	}
	journal := filepath.Join(dir, "journal")
	files := map[string]string{
		"journal":              "",
		"modules/values.yaml":  "global: {cluster: test}\n",
		"global-hooks/last.sh": fmt.Sprintf(moduleHook, bash, "afterAll", lastHook, journal, ""),
	}
	for i := range moduleCount {
		name := moduleName(i)
		folder := fmt.Sprintf("modules/%03d-%s/", s.moduleOrder(i), name)
		files["modules/values.yaml"] += name + "Enabled: true\n"
		files[folder+"Chart.yaml"] = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: 1.0.0\n", name)
		files[folder+"values.yaml"] = fmt.Sprintf(moduleValues, name)
		files[folder+"templates/all.yaml"] = moduleChart
		files[folder+"hooks/token.sh"] = fmt.Sprintf(moduleHook, bash, "beforeHelm", name, journal,
			fmt.Sprintf(`echo '{"op": "add", "path": "/%s/token", "value": "of-%[1]s"}' >"$VALUES_JSON_PATCH_PATH"`, name))
	}
	for name, text := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o600)
		if filepath.Ext(name) == ".sh" {
			mode = 0o700
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), mode); err != nil {
			return err
		}
	}
	return nil
}

func moduleArgs(who *subject, dir string) []string {
	args := append(slices.Clone(who.args),
		"--modules-dir", filepath.Join(dir, "modules"), "--global-hooks-dir", filepath.Join(dir, "global-hooks"))
	if who == davitWithModules {
		return args
	}
	return append(args, "--tmp-dir", filepath.Join(dir, "tmp"), "--debug-unix-socket", filepath.Join(dir, "socket"),
		"--prometheus-listen-address", "127.0.0.1", "--prometheus-listen-port", "0")
}
