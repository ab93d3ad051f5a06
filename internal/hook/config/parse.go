package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/davit-operator/davit/internal/hook/document"
)

const (
	maxSize     = 1 << 20
	maxBindings = 1000
	example     = `{"configVersion": "v1", "onStartup": 1}`
)

// Parse reads what the hook with the given name and path has printed for --config.
// Its error joins one for each fault, which names the hook, the line, the key, the cause and the fix.
func Parse(name, path string, output []byte) (*Hook, error) { return parse(name, path, output, nil) }

// ParseGlobal is [Parse] for a global hook, which may also bind beforeAll and afterAll.
func ParseGlobal(name, path string, output []byte) (*Hook, error) {
	return parse(name, path, output, globalMoments)
}

// ParseModule is [Parse] for a module's hook, which may also bind the moments around its release.
func ParseModule(name, path string, output []byte) (*Hook, error) {
	return parse(name, path, output, moduleMoments)
}

func parse(name, path string, output []byte, allowed moments) (*Hook, error) {
	hook := &Hook{Name: name, Path: path, Burst: 1}
	var found findings
	read(hook, output, allowed, &found)
	var faults []error
	for _, fault := range found.faults.List() {
		faults = append(faults, fmt.Errorf("hook %s: %w", name, fault))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	for _, advice := range found.advice.List() {
		hook.advice = append(hook.advice, fmt.Sprintf("hook %s: %s", name, advice))
	}
	return hook, nil
}

// Advise lists what a config allows but its author is unlikely to mean, in the form of the errors of [Parse].
func Advise(hook *Hook) []string { return slices.Clone(hook.advice) }

func read(hook *Hook, output []byte, allowed moments, found *findings) {
	if len(output) > maxSize {
		found.faults.Add(fmt.Errorf("its config is larger than %d MiB: print only the config for --config, and the rest to stderr", maxSize>>20))
		return
	}
	value, err := new(document.Reader).First(output, document.YAML11)
	switch {
	case err != nil:
		found.faults.Add(fmt.Errorf("the output of --config: %w", err))
		return
	case value.Kind == document.Null:
		found.faults.Add(errors.New("it printed no config: when its argument is --config, print one to stdout, such as " + example))
		return
	case value.Kind != document.Map:
		found.faults.Add(fmt.Errorf("line %d: the output of --config is %s: print a map, such as %s, and send other text to stderr", value.Line, value.Kind, example))
		return
	}
	root := field{found: found, line: value.Line, value: value}
	at := slices.IndexFunc(value.Members, func(m document.Member) bool { return m.Key == "configVersion" })
	switch {
	case at < 0:
		readV0(hook, allowed.screen(root), allowed)
	case value.Members[at].Value.Scalar == "v1":
		readV1(hook, allowed.screen(root), allowed)
	default:
		root.member(value.Members[at]).fault("is not v1: write v1, or leave the key out for the format of v0")
	}
}

// tooMany records a fault if the lists have more items than a hook may have bindings.
func tooMany(root object, lists ...string) bool {
	count := 0
	for _, key := range lists {
		if list := root.get(key); list.present() {
			count += len(list.value.Items)
		}
	}
	if count > maxBindings {
		root.fault("more than %d bindings: split the hook", maxBindings)
	}
	return count > maxBindings
}
