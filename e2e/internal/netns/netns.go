//go:build linux

// Package netns moves a program into a network namespace that has only loopback.
package netns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// isolatedVariable tells the copy in the new namespace from the one that started it.
const isolatedVariable = "DAVIT_ISOLATED"

const whyIsolate = "the peers listen on fixed ports of every interface, so they run only in a network namespace"

// Enter runs this program again in a new namespace, and returns that copy's exit status.
// In the copy it reports inside instead.
func Enter(ctx context.Context) (inside bool, status int, err error) {
	if os.Getenv(isolatedVariable) == "" {
		status, err = rerunIsolated(ctx)
		return false, status, err
	}
	err = raiseLoopback()
	return err == nil, 0, err
}

// rerunIsolated runs this program again in a new network namespace, and returns its exit status.
func rerunIsolated(ctx context.Context) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, self, os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // It has servers to stop.
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("%s, and none can be made: %w; run as root, allow user namespaces, or leave the peers out", whyIsolate, err)
	}
	if err := cmd.Wait(); cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// raiseLoopback brings loopback up, once it is sure that no other interface is.
func raiseLoopback() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("%s with only loopback, and %s is up; unset %s", whyIsolate, i.Name, isolatedVariable)
		}
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		err = errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), unix.Close(socket))
	}
	if err != nil {
		return fmt.Errorf("%s, and its loopback cannot be brought up: %w; run as root, or leave the peers out", whyIsolate, err)
	}
	return nil
}
