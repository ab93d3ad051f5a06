package port

import "time"

// Exec runs a command in a container of the target pod, with no input and no terminal, and drops its output.
// [Answered] answers it, with no object. It has a failure unless the command exited with 0 in time.
type Exec struct {
	Call
	Container string
	Command   []string
	Timeout   time.Duration
}

// Verb implements [Request]. The resource that RBAC rules name for it is pods/exec.
func (Exec) Verb() string { return "create" }

func (Exec) effect() {}
