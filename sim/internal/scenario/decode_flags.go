package scenario

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/davit-operator/davit/adapters/operator"
	"github.com/davit-operator/davit/core"
	"github.com/davit-operator/davit/sim/internal/tree"
)

// refusedFlags are the flags of `davit run` that lead out of the simulation, each with the reason.
var refusedFlags = map[string]string{
	"kubeconfig": "never reaches a real cluster",
	"context":    "never reaches a real cluster",
	"listen":     "never listens",
}

// ignoredFlags are the flags of `davit run` that bear on no decision.
var ignoredFlags = map[string]struct {
	valid *regexp.Regexp
	want  string
}{
	"log-level":      {regexp.MustCompile(`(?i)^(debug|info|warn|warning|error)([+-]\d+)?$`), "debug, info, warn or error"},
	"log-format":     {regexp.MustCompile(`(?i)^(json|text)$`), "json or text"},
	"kube-api-qps":   {regexp.MustCompile(`^(0*[1-9]\d*(\.\d*)?|0*\.0*[1-9]\d*)$`), "a number above 0"},
	"kube-api-burst": {regexp.MustCompile(`^[1-9]\d*$`), "a whole number above 0"},
}

func operatorFlags() *pflag.FlagSet {
	set := pflag.NewFlagSet("operator", pflag.ContinueOnError)
	operator.BindFlags(set, &core.Config{})
	return set
}

func (d *decoder) flags(parent tree.Entry) Flags {
	var flags Flags
	set, lines := operatorFlags(), map[string]int{}
	for _, e := range d.entries(parent, "a mapping of flags, such as {dry-run: true}") {
		d.part(func() {
			e.Key = strings.ToLower(strings.TrimLeft(e.Key, "-"))
			known, identity := set.Lookup(e.Key), e.Key
			if known != nil {
				identity = known.Name
			}
			if first, ok := lines[identity]; ok {
				d.repeated(e, first)
			}
			lines[identity] = e.Line
			if known == nil {
				d.otherFlag(e, set)
			} else {
				flags = append(flags, d.flag(e, known))
			}
		})
	}
	if _, err := flags.Config(); err != nil {
		d.fail(parent.Line, "%v", err)
	}
	return flags
}

func (d *decoder) otherFlag(e tree.Entry, set *pflag.FlagSet) {
	if reason, ok := refusedFlags[e.Key]; ok {
		d.fail(e.Line, "%q has no place in a scenario, which %s; remove it", e.Key, reason)
		return
	}
	if flag, ok := ignoredFlags[e.Key]; ok {
		if text := d.line(e, flag.want); !flag.valid.MatchString(text) {
			d.fail(e.Line, `"%s: %s" is not valid; write %s`, e.Key, text, flag.want)
		}
		return
	}
	var names []string
	set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	d.fail(e.Line, "unknown flag %q; %s", e.Key, choices(e.Key, append(names, slices.Sorted(maps.Keys(ignoredFlags))...)))
}

func (d *decoder) flag(e tree.Entry, known *pflag.Flag) Flag {
	kind, want := known.Value.Type(), "a value of type "+known.Value.Type()
	switch kind {
	case "bool":
		want = "true or false"
	case "duration":
		want = `a duration with the units ms, s, m or h, such as "1m30s"`
	case "string":
		want = "text"
	case "stringSlice":
		want = "a list of names"
	}
	if e.Value.Kind == tree.Null || e.Value.Kind == tree.Map || e.Value.Kind == tree.List && !strings.HasSuffix(kind, "Slice") {
		d.wrongType(e, want)
	}
	var values []string
	for _, item := range items(e) {
		values = append(values, d.text(item))
	}
	flag := Flag{Name: e.Key, Value: strings.Join(values, ",")}
	if truth, ok := e.Value.Truth(); ok && kind == "bool" {
		flag.Value = strconv.FormatBool(truth)
	}
	if kind == "duration" {
		d.needUnit(e, flag.Value)
	}
	if known.Value.Set(flag.Value) != nil {
		d.fail(e.Line, `"%s: %s" is not valid; write %s`, e.Key, flag.Value, want)
	} else if _, err := (Flags{flag}).Config(); err != nil {
		d.fail(e.Line, "%v", err)
	}
	return flag
}
