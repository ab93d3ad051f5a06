// Package logging makes davit's log handlers, and names its levels.
package logging

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// Levels lists the names that [ParseLevel] takes, for messages.
const Levels = "trace, debug, info, warn, error or fatal"

// Only hooks log at the first and the last. Each is 4 above the one before, as slog's are.
var names = []string{"trace", "debug", "info", "warn", "error", "fatal"}

const lowest, spacing = slog.LevelDebug - 4, 4

// ParseLevel reads a level's name, in any case. An unknown one gives info and an error.
func ParseLevel(name string) (slog.Level, error) {
	i := slices.Index(names, strings.Replace(strings.ToLower(name), "warning", "warn", 1))
	if i < 0 {
		return slog.LevelInfo, fmt.Errorf("%q is unknown; use %s", name, Levels)
	}
	return lowest + slog.Level(i*spacing), nil
}

// Name is that of the nearest level that is not above the given one, in lower case.
func Name(level slog.Level) string {
	return names[min(max(int(level-lowest)/spacing, 0), len(names)-1)]
}

// Style says how records look. The zero value is slog's text.
type Style struct {
	JSON bool
	// Color marks the levels of text for a terminal.
	Color  bool
	NoTime bool
	// Logger, if set, selects shell-operator's form: each record has that key, a level in lower case and a time in whole seconds.
	Logger string
}

// New returns a logger that writes records from the given level up.
func (s Style) New(out io.Writer, level slog.Leveler) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: s.replace}
	if s.Color && !s.JSON {
		out = painter{out}
	}
	logger := slog.New(slog.NewTextHandler(out, options))
	if s.JSON {
		logger = slog.New(slog.NewJSONHandler(out, options))
	}
	if s.Logger != "" {
		return logger.With("logger", s.Logger)
	}
	return logger
}

func (s Style) replace(groups []string, attr slog.Attr) slog.Attr {
	switch {
	case len(groups) > 0:
	case attr.Key == slog.LevelKey:
		if level, ok := attr.Value.Any().(slog.Level); ok && s.Logger != "" {
			attr.Value = slog.StringValue(Name(level))
		} else if ok {
			attr.Value = slog.StringValue(strings.ToUpper(Name(level)))
		}
	case attr.Key != slog.TimeKey || attr.Value.Kind() != slog.KindTime:
	case s.NoTime:
		return slog.Attr{}
	case s.Logger != "":
		attr.Value = slog.StringValue(attr.Value.Time().Format(time.RFC3339))
	}
	return attr
}

// painter colours the level of each text record, which comes in one write. The handler would quote an escape code in a value.
type painter struct{ out io.Writer }

var colors = map[string]int{"trace": 90, "debug": 90, "info": 36, "warn": 33, "error": 31, "fatal": 31}

func (p painter) Write(record []byte) (int, error) {
	before, rest, _ := bytes.Cut(record, []byte("level="))
	level, after, _ := bytes.Cut(rest, []byte(" "))
	_, err := fmt.Fprintf(p.out, "%slevel=\x1b[%dm%s\x1b[0m %s", before, colors[strings.ToLower(string(level))], level, after)
	return len(record), err
}
