//go:build e2e && linux

package differential

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// program is one side of a comparison. Its port may be fixed, since the network namespace is the suite's own.
type program struct {
	name, port, binary string
	command            []string
}

func davitAs(tool string) program {
	return program{"davit", "9001", davitBinary, []string{"compat", tool}}
}

func peerAt(binary string) program { return program{"peer", "9002", binary, nil} }

// process is a running program.
type process struct {
	program
	*gexec.Session
	socket string
}

// start adds the flags that shell-operator and addon-operator share.
func (p program) start(c *cluster, env []string, flags ...string) *process {
	GinkgoHelper()
	home := GinkgoT().TempDir()
	r := &process{program: p, socket: filepath.Join(home, "socket")}
	cmd := exec.CommandContext(ctx, p.binary, slices.Concat(p.command, []string{"start", "--kube-config", c.kubeconfig,
		"--tmp-dir", filepath.Join(home, "tmp"), "--debug-unix-socket", r.socket, "--kube-client-qps", "100", "--log-level", "error"}, flags)...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}, env...)
	log := gexec.NewPrefixedWriter(p.name+": ", GinkgoWriter)
	r.Session = must(gexec.Start(cmd, log, log))
	DeferCleanup(r.stop)
	return r
}

func (p *process) stop() {
	GinkgoHelper()
	Eventually(p.Terminate()).Should(gexec.Exit(0), p.name)
}

// answer gives a page's status line and its body.
func (p *process) answer(path string) (status, body string, err error) {
	answer, err := http.Get("http://127.0.0.1:" + p.port + path)
	if err != nil {
		return "", "", err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	return answer.Status, string(text), err
}

func (p *process) get(path string) string {
	GinkgoHelper()
	status, body, err := p.answer(path)
	Expect(status, err).To(Equal("200 OK"), "%s of %s: %s", path, p.name, body)
	return body
}

// debug gives the output of one of the program's own debug commands, without the empty lines at its end.
func (p *process) debug(args ...string) string {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, p.binary, slices.Concat(p.command, args)...)
	cmd.Env = []string{"DEBUG_UNIX_SOCKET=" + p.socket}
	return strings.TrimRight(string(run(cmd)), "\n")
}
