// Package schedule reads the crontabs of hooks.
package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // an image may have no zone files

	"github.com/robfig/cron/v3"
)

// Next gives the first time after the given one at which a crontab fires, or zero for never.
// A crontab with no zone of its own goes by that time's.
type Next func(after time.Time) time.Time

var parser = cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

const (
	forms = `write five fields as in "*/5 * * * *", six with the seconds first, or a descriptor such as "@daily" or "@every 90s"`
	// anyDay is the bit by which cron knows that a day must match both of its fields.
	anyDay = 1 << 63
)

// Parse reads a crontab of five or six fields, or a descriptor, with an optional TZ= before it.
func Parse(text string) (Next, error) {
	zone, text, err := cutZone(text)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, fix(text))
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return parsed.Next, nil
	}
	if min(spec.Second, spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow) == 0 {
		return nil, errors.New("a field holds only commas: write * for every value")
	}
	spec.Location = zone
	// Version 3 of cron does not count "*/2" as a star. The dialect of hooks is that of version 2, which does.
	if fields := strings.Fields(text); len(fields) >= 5 && strings.ContainsAny(fields[len(fields)-3]+fields[len(fields)-1], "*?") {
		spec.Dom |= anyDay
	}
	return func(after time.Time) time.Time {
		// cron looks five years ahead, but a 29 February on a given weekday can be forty away.
		for years := 0; years < 40; years += 5 {
			if next := spec.Next(after.Add(time.Duration(years) * 365 * 24 * time.Hour)); !next.IsZero() {
				return next
			}
		}
		return time.Time{}
	}, nil
}

func cutZone(text string) (_ *time.Location, rest string, err error) {
	zone := time.Local // which cron takes for the zone of the time that it is given
	if named, ok := strings.CutPrefix(text, "TZ="); ok {
		name, rest, _ := strings.Cut(named, " ")
		if zone, err = time.LoadLocation(name); err != nil {
			return nil, "", fmt.Errorf("unknown time zone %q: use an IANA name, as in TZ=Europe/Berlin", name)
		}
		text = strings.TrimSpace(rest)
	}
	switch {
	case strings.HasPrefix(text, "CRON_TZ="):
		return nil, "", errors.New("CRON_TZ= is not known here: write TZ=")
	case strings.HasPrefix(text, "TZ="):
		return nil, "", errors.New("it names two time zones: keep one")
	case strings.TrimSpace(text) == "":
		return nil, "", errors.New("it has no fields: " + forms)
	}
	return zone, text, nil
}

func fix(text string) string {
	fields := strings.Fields(text)
	switch {
	case strings.HasPrefix(text, "@") || len(fields) < 5 || len(fields) > 6:
		return forms
	case strings.Contains(fields[len(fields)-1], "7"):
		return "weekdays are 0-6, so write Sunday as 0 or sun"
	}
	return "a term is *, N or N-M, with an optional /STEP of at least 1; seconds and minutes are 0-59, hours 0-23, days 1-31, months 1-12 and weekdays 0-6"
}
