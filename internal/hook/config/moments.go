package config

import (
	"slices"
	"strings"

	"github.com/davit-operator/davit/internal/hook/document"
)

// moments are the keys of the modules' life cycle that a hook may bind. They are nil for a hook that has no part in it.
type moments []string

var (
	globalMoments = moments{string(BeforeAll), string(AfterAll)}
	moduleMoments = moments{string(BeforeHelm), string(AfterHelm), string(BeforeDeleteHelm), string(AfterDeleteHelm)}
)

// screen records a fault for each moment of the other scope, and gives the config without those.
func (allowed moments) screen(root field) field {
	if allowed == nil {
		return root
	}
	screened := *root.value
	screened.Members = slices.DeleteFunc(slices.Clone(screened.Members), func(m document.Member) bool {
		if slices.Contains(allowed, m.Key) {
			return false
		}
		scope := "a module's hook"
		if slices.Contains(globalMoments, m.Key) {
			scope = "a global hook"
		} else if !slices.Contains(moduleMoments, m.Key) {
			return false
		}
		root.member(m).fault("is only for %s: move the hook, or bind one of %s", scope, strings.Join(allowed, ", "))
		root.excused = true
		return true
	})
	root.value = &screened
	return root
}

func (allowed moments) read(hook *Hook, top object) {
	for _, key := range allowed {
		order := readOrder(top.get(key))
		if order == nil {
			continue
		}
		if *order < 0 {
			top.get(key).fault("is negative: write an order of 0 or more")
		}
		if hook.Orders == nil {
			hook.Orders = map[Type]int{}
		}
		hook.Orders[Type(key)] = *order
	}
}

// adapt reads what a binding means only to some kinds of hook.
func (allowed moments) adapt(b *Binding, source object) {
	switch wait := source.get("waitForSynchronization"); {
	case allowed != nil && b.Type != Schedule && b.Type != Kubernetes:
		source.advise("is never served for a global hook or a module's: move the hook to the folder of --hooks-dir")
	case wait.flag(true):
	case allowed == nil:
		wait.advise("has no effect, and events always wait for the Synchronization: remove it")
	case b.Queue == MainQueue:
		wait.advise("has no effect in the queue main: give the binding a queue, or remove this key")
	default:
		b.Watch.Unawaited = true
	}
}
