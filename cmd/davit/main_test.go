package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// asDavit is a variable that has the test binary run as davit, for specs that need a process.
const asDavit = "RUN_AS_DAVIT"

func TestMain(m *testing.M) {
	if os.Getenv(asDavit) != "" {
		main()
	}
	m.Run()
}

func TestDavit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "command line")
}

// No spec may find the cluster or the settings of whoever runs it.
var _ = BeforeEach(func() {
	settings := regexp.MustCompile(`^(DAVIT_|KUBERNETES_|POD_|RELOADER_|ALERT_|RESTART_|IGNORED_ERRORS|VERBOSE|SHELL_OPERATOR_|KUBE_|LOG_|DEBUG_|TRACING_|OBJECT_PATCHER_|\w+_WEBHOOK_)`)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); settings.MatchString(name) {
			GinkgoT().Setenv(name, "")
		}
	}
	GinkgoT().Setenv("HOME", GinkgoT().TempDir())
	GinkgoT().Setenv("KUBECONFIG", fileWith("kubeconfig", ""))
	GinkgoT().Setenv("DAVIT_LISTEN", "127.0.0.1:0")
})

type outcome struct {
	Status         int
	Stdout, Stderr string
}

func davit(ctx context.Context, args ...string) outcome {
	stdout, stderr := gbytes.NewBuffer(), gbytes.NewBuffer()
	status := execute(ctx, args, stdout, stderr)
	return outcome{status, string(stdout.Contents()), string(stderr.Contents())}
}

func refusal(message string) OmegaMatcher {
	return And(HaveField("Status", 2), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring(message)))
}

func fileWith(name, content string) (path string) {
	GinkgoHelper()
	path = filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

var _ = DescribeTable("a bad command line exits 2 and says why",
	func(ctx context.Context, line, message string) {
		Expect(davit(ctx, strings.Fields(line)...)).To(refusal(message))
	},
	Entry(nil, "tset", "Did you mean this?\n\ttest"),
	Entry(nil, "schema extra", `"extra"`),
	Entry(nil, "test", "no scenario was named"),
	Entry(nil, "test --fast .", "unknown flag: --fast; see `davit test --help`"),
	Entry(nil, "test --backend kind .", "use auto, memory or envtest"),
	Entry(nil, "test --run ( .", "--run is not a regular expression"),
	Entry(nil, "run --restart-grace-period 30", "add one, as in 30s or 5m"),
	Entry(nil, "run --log-level loud", "use debug, info, warn or error"),
	Entry(nil, "run --log-format xml", "use json or text"),
	Entry(nil, "run --kube-api-qps 0", "must be above 0"),
	Entry(nil, "run --kube-api-qps NaN", "must be above 0"),
	Entry(nil, "run --namespaces=", "leave it out to watch all"),
	Entry(nil, "run --dry-run false", "as in --dry-run=false"),
	Entry(nil, "run --dry-run=yes", "write true or false"),
	Entry(nil, "fuzz --runs 0", "checks nothing"),
	Entry(nil, "fuzz --time 5", "add one, as in 30s or 5m"),
	Entry(nil, "run --kubeconfig nowhere", "cannot load the kubeconfig"),
	Entry(nil, "run", "pass --kubeconfig or set KUBECONFIG"),
)

var _ = It("davit schema prints a JSON Schema of scenarios", func(ctx context.Context) {
	result := davit(ctx, "schema")

	Expect(result).To(And(HaveField("Status", 0), HaveField("Stderr", "")))
	var schema map[string]any
	Expect(json.Unmarshal([]byte(result.Stdout), &schema)).To(Succeed())
	Expect(schema).To(HaveKey("$schema"))
	Expect(result.Stdout).To(And(ContainSubstring(`"steps"`), ContainSubstring(`"restart-grace-period"`)))
})
