package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("davit render", func() {
	BeforeEach(func() {
		GinkgoT().Chdir(GinkgoT().TempDir())
		for name, text := range map[string]string{
			"modules/values.yaml":                        "global: {zone: north}",
			"modules/020-Broken/values.yaml":             "[",
			"modules/030-idle/values.yaml":               "idle: {}",
			"modules/040-bad/templates/a.yaml":           "a: [unclosed",
			"modules/010-web/values.yaml":                "web: {name: static}",
			"modules/010-web/openapi/config-values.yaml": "{type: object, properties: {name: {type: string}, size: {type: integer, default: 1}}}",
			"modules/010-web/openapi/values.yaml": "{x-extend: {schema: config-values.yaml}, type: object, x-required-for-helm: [ip], " +
				"properties: {ip: {type: string}}}",
			"modules/010-web/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  all: {{ with .Values }}" +
				"{{ .global.zone }} {{ .web.name }} {{ .web.size }} {{ .web.ip }}{{ end }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }}\n",
			"ip.json":  `{"op": "add", "path": "/web/ip", "value": "ip"}`,
			"big.yaml": "\ufeffweb:\r\n  size: 3\r\nglobal: {zone: south}\r\n",
			"cm.yaml": "{kind: ConfigMap, metadata: {name: other}}\n---\n" +
				`{kind: ConfigMap, metadata: {name: addon-operator}, data: {web: "{name: edited, size: 2}", cacheEnabled: "true"}}`,
			"unquoted.yaml": "kind: ConfigMap\ndata:\n  webEnabled: true",
		} {
			Expect(os.MkdirAll(filepath.Dir(name), 0o755)).To(Succeed())
			Expect(os.WriteFile(name, []byte(text), 0o644)).To(Succeed())
		}
	})

	DescribeTable("prints the same manifests each time, whatever state the other modules are in",
		func(ctx context.Context, line, want string) {
			args := strings.Fields("render --patch ip.json " + line)
			first := davit(ctx, args...)

			Expect(first).To(And(HaveField("Status", 0), HaveField("Stderr", ""), HaveField("Stdout", ContainSubstring(want+"\n"))))
			Expect(davit(ctx, args...)).To(Equal(first))
		},
		Entry(nil, "modules/010-web", "all: north static 1 ip default 34"),
		Entry(nil, "web --modules-dir modules -n ops --kube-version 1.30", "all: north static 1 ip ops 30"),
		Entry(nil, "modules/010-web --config-map cm.yaml", "all: north edited 2 ip default 34"),
		Entry(nil, "modules/010-web --config-map cm.yaml -f big.yaml", "all: south edited 3 ip default 34"),
		Entry(nil, "modules/010-web --config-map cm.yaml -f big.yaml --set web.size=4,global.zone=west", "all: west edited 4 ip default 34"),
		Entry(nil, "modules/010-web --modules-labels team=a", "labels: {heritage: addon-operator, team: a}}"),
	)

	DescribeTable("refuses what a run would, and says why",
		func(ctx context.Context, line, message string) {
			Expect(davit(ctx, strings.Fields("render "+line)...)).To(And(refusal(message), HaveField("Stderr", Not(ContainSubstring("hunter2")))))
		},
		Entry(nil, "modules/010-web", "give its patch with --patch"),
		Entry(nil, "modules/010-web --set web.size=hunter2", "web.size"),
		Entry(nil, "modules/010-web --set size.a=1", "begin each path with web or global"),
		Entry(nil, "modules/010-web --set web.name=a,hunter2", "--set number 1 is no list of assignments"),
		Entry(nil, "modules/010-web --config-map unquoted.yaml", "unquoted.yaml:3: data.webEnabled is a boolean"),
		Entry(nil, "modules/010-web --config-map big.yaml", "big.yaml: it must hold one ConfigMap"),
		Entry(nil, "modules/010-web -f missing.yaml", "missing.yaml"),
		Entry(nil, "modules/010-web --patch ip.json --kube-version new", `"new" is no version of Kubernetes`),
		Entry(nil, "wep --modules-dir modules", "did you mean web?"),
		Entry(nil, "web", "give a module's folder, or its name and --modules-dir"),
		Entry(nil, "modules/020-Broken", "020-Broken"),
		Entry(nil, "modules/030-idle", "has no chart"),
		Entry(nil, "modules/040-bad", "module bad: templates/a.yaml: what it renders is no object in YAML"),
	)

	It("prints what is no YAML with --debug, and still fails", func(ctx context.Context) {
		Expect(davit(ctx, "render", "modules/040-bad", "--debug")).To(And(HaveField("Status", 2), HaveField("Stdout", ContainSubstring("a: [unclosed"))))
	})
})
