// Package window reads a recurring stretch of time: a cron expression, a length and a time zone.
package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // An image may have no zone files.

	"github.com/robfig/cron/v3"
)

const (
	maxText    = 256
	cronFields = 5
	// maxLength also keeps the search out of the past, where the library never gets over a day that a zone has skipped.
	maxLength = 366 * 24 * time.Hour
)

// Window is immutable.
type Window struct {
	opens  *cron.SpecSchedule
	length time.Duration
}

// Parse reads text such as "0 2 * * * 1h Europe/Berlin". Its errors give the cause.
func Parse(text string) (*Window, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("it is longer than %d bytes", maxText)
	}
	words, zoneName := cutZone(strings.Fields(text))
	fields := cronFields
	if len(words) > 0 && strings.HasPrefix(words[0], "@") {
		fields = 1
	}
	if zoneName == "" && len(words) == fields+2 {
		words, zoneName = words[:fields+1], words[fields+1]
	}
	if len(words) != fields+1 {
		return nil, errors.New("it needs five cron fields, a length, and at most a time zone")
	}
	length, err := time.ParseDuration(strings.ToLower(words[fields]))
	if err != nil && strings.Trim(words[fields], "0123456789*?,/-") == "" && zoneName != "" {
		return nil, errors.New("its cron expression has six fields, and none is for seconds")
	}
	if err != nil || length < time.Second {
		return nil, fmt.Errorf("its length %q is not 1s or more, in the units s, m and h", words[fields])
	}
	if length > maxLength {
		return nil, errors.New("it is open for more than a year")
	}
	opens, err := parseCron(words[:fields])
	if err != nil {
		return nil, err
	}
	// "Local" would make the window depend on the machine.
	if opens.Location, err = time.LoadLocation(zoneName); err != nil || zoneName == "Local" {
		return nil, fmt.Errorf("its time zone %q is unknown", zoneName)
	}
	if opens.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("it never opens")
	}
	return &Window{opens: opens, length: length}, nil
}

// cutZone takes off a zone that is given as crontab has it.
func cutZone(words []string) (rest []string, zone string) {
	if len(words) > 0 {
		if key, zone, _ := strings.Cut(words[0], "="); strings.EqualFold(key, "CRON_TZ") || strings.EqualFold(key, "TZ") {
			return words[1:], zone
		}
	}
	return words, ""
}

func parseCron(fields []string) (*cron.SpecSchedule, error) {
	if slices.ContainsFunc(fields, func(f string) bool { return strings.Contains(f, "=") }) {
		return nil, errors.New(`its cron expression holds a "="`)
	}
	if len(fields) == cronFields {
		fields[cronFields-1] = sundayAsZero(fields[cronFields-1])
	}
	schedule, err := cron.ParseStandard(strings.ToLower(strings.Join(fields, " ")))
	spec, fixed := schedule.(*cron.SpecSchedule)
	if err != nil || !fixed {
		return nil, fmt.Errorf("its cron expression is not valid (%w)", err)
	}
	return spec, nil
}

// sundayAsZero rewrites the 7 that crontab allows for Sunday, and the library does not.
func sundayAsZero(weekdays string) string {
	items := strings.Split(weekdays, ",")
	for i, item := range items {
		if item == "7" {
			items[i] = "0"
		} else if from, ok := strings.CutSuffix(item, "-7"); ok {
			items[i] = from + "-6,0"
		}
	}
	return strings.Join(items, ",")
}

// Next is now if the window is open, and otherwise when it opens. It is zero if that is over five years away.
func (w *Window) Next(now time.Time) time.Time {
	opens := w.opens.Next(now.Add(-w.length))
	if opens.IsZero() || opens.After(now) {
		return opens
	}
	return now
}

// Local gives a time as the window's owner reads it.
func (w *Window) Local(t time.Time) string {
	return t.In(w.opens.Location).Format("2006-01-02 15:04 MST")
}
