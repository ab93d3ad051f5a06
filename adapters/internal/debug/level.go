package debug

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"github.com/davit-operator/davit/internal/logging"
)

const (
	levelName = "log.level"
	// verboseFor is how long a level below info lasts by default, since one that is forgotten fills disks.
	verboseFor = 30 * time.Minute
)

// Level is the one parameter that can be changed at run time.
type Level struct {
	now     *slog.LevelVar
	logger  *slog.Logger
	clock   clock.Clock
	initial slog.Level

	mu      sync.Mutex
	lasting slog.Level // what a temporary level gives way to
	expiry  time.Time  // zero unless the level is temporary
	timer   *clock.Timer
}

// NewLevel takes charge of a logger's level.
func NewLevel(level *slog.LevelVar, logger *slog.Logger, c clock.Clock) *Level {
	return &Level{now: level, logger: logger, clock: c, initial: level.Level(), lasting: level.Level()}
}

func (l *Level) set(name, value, duration string) error {
	if name != levelName {
		return fmt.Errorf("there is no parameter %q; the only one is %s", name, levelName)
	}
	level, err := logging.ParseLevel(value)
	if err != nil {
		return fmt.Errorf("the level %w", err)
	}
	span, err := time.ParseDuration(cmp.Or(duration, "0"))
	if err != nil || span < 0 {
		return fmt.Errorf("%q is not a duration; give one such as 10m, or none", duration)
	}
	if span == 0 && level < slog.LevelInfo {
		span = verboseFor
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	if span == 0 {
		l.lasting, l.expiry = level, time.Time{}
	} else {
		l.expiry, l.timer = l.clock.Now().Add(span), l.clock.AfterFunc(span, l.expire)
	}
	l.change(level)
	return nil
}

// expire checks the time, since a timer that had fired could not be stopped.
func (l *Level) expire() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.expiry.IsZero() && !l.clock.Now().Before(l.expiry) {
		l.expiry = time.Time{}
		l.change(l.lasting)
	}
}

// change logs under the more verbose of the two levels.
func (l *Level) change(level slog.Level) {
	l.now.Set(min(level, l.now.Level()))
	l.logger.Info("changed the log level", "to", logging.Name(level))
	l.now.Set(level)
}

type parameter struct {
	Default     string `json:"default"`
	Description string `json:"description"`
	ExpireAt    string `json:"expireAt,omitempty"`
	Name        string `json:"name"`
	Value       string `json:"value"`
}

type parameters [1]parameter

func (l *Level) list(*http.Request) (any, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := parameter{
		Name: levelName, Default: logging.Name(l.initial), Value: logging.Name(l.now.Level()),
		Description: "The lowest level that is logged. Without a duration, debug and trace last for 30m.",
	}
	if !l.expiry.IsZero() {
		p.ExpireAt = l.expiry.Format(time.RFC3339)
	}
	return parameters{p}, nil
}

func (all parameters) String() string {
	const row = "%-30s %-20s %-20s %s\n"
	p := all[0]
	return fmt.Sprintf(row+row, "NAME", "VALUE", "EXPIRE AT", "DESCRIPTION", p.Name, p.Value, p.ExpireAt, p.Description)
}
