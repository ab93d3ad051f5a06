//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/client-go/rest"

	"github.com/davit-operator/davit/internal/controlplane"
)

// process is a running subject.
type process struct {
	cmd    *exec.Cmd
	home   string
	exited chan struct{}
}

// launch runs the program with no environment but its cluster and env, and with its output in a file.
func launch(binary string, args []string, config *rest.Config, env ...string) (p *process, err error) {
	home, err := os.MkdirTemp("", "davit-cost-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(home)
		}
	}()
	if err := controlplane.WriteKubeconfig(config, filepath.Join(home, ".kube", "config")); err != nil {
		return nil, err
	}
	output, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	p = &process{cmd: exec.Command(binary, args...), home: home, exited: make(chan struct{})}
	p.cmd.Env = append([]string{"HOME=" + home, "DAVIT_LISTEN=127.0.0.1:0"}, env...)
	p.cmd.Stdout, p.cmd.Stderr = output, output
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended.
		close(p.exited)
	}()
	return p, nil
}

// cpu is the time that all its threads have spent so far, in user and in kernel mode.
func (p *process) cpu() (time.Duration, error) {
	select {
	case <-p.exited:
		return 0, fmt.Errorf("it ended by itself, with %s", p.cmd.ProcessState)
	default:
	}
	clock := int32(^p.cmd.Process.Pid<<3 | 2) // as clock_getcpuclockid(3) gives it
	var spent unix.Timespec
	err := unix.ClockGettime(clock, &spent)
	return time.Duration(spent.Nano()), err
}

// peak is the most resident memory that it has had, in bytes. The figure of wait4(2) would not do,
// since that also counts this program's memory at the time of the fork.
func (p *process) peak() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, err := fmt.Sscan(line, &kibibytes); err != nil {
		return 0, fmt.Errorf("its status has no VmHWM: %w", err)
	}
	return kibibytes << 10, nil
}

// stop ends it as a kubelet would, and returns the CPU time of its whole life.
func (p *process) stop() (time.Duration, error) {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return 0, err
	}
	select {
	case <-p.exited:
		return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime(), nil
	case <-time.After(30 * time.Second):
		return 0, errors.New("it still runs 30s after SIGTERM")
	}
}

func (p *process) lastWords() string {
	output, _ := os.ReadFile(filepath.Join(p.home, "log")) // Nothing is as good an answer.
	lines := strings.SplitAfter(string(output), "\n")
	return strings.Join(lines[max(0, len(lines)-9):], "")
}

// discard kills it if it still runs, and removes its files.
func (p *process) discard() {
	_ = p.cmd.Process.Kill()
	<-p.exited
	_ = os.RemoveAll(p.home)
}
