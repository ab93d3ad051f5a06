package schedule_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/hook/schedule"
)

func TestSchedule(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "schedule")
}

// start is a Thursday.
var start = time.Date(2026, 1, 1, 10, 0, 1, 0, time.UTC)

func firings(text string, from time.Time, count int) []string {
	GinkgoHelper()
	next, err := schedule.Parse(text)
	Expect(err).NotTo(HaveOccurred())
	var times []string
	for range count {
		from = next(from)
		times = append(times, from.UTC().Format(time.DateTime))
	}
	return times
}

var _ = Describe("a crontab", func() {
	DescribeTable("fires",
		func(text string, want ...string) { Expect(firings(text, start, len(want))).To(Equal(want)) },
		Entry("case 5: with the seconds first", "*/15 * * * * *", "2026-01-01 10:00:15", "2026-01-01 10:00:30"),
		Entry("at second 0 with five fields", "* * * * ?", "2026-01-01 10:01:00"),
		Entry("case 6: on either day", "0 0 13 * 5", "2026-01-02 00:00:00", "2026-01-09 00:00:00", "2026-01-13 00:00:00"),
		Entry("on both days if the first has a star", "0 0 */2 * 5", "2026-01-09 00:00:00", "2026-01-23 00:00:00"),
		Entry("on both days if the second has one", "0 0 0 13 * ?/5", "2026-02-13 00:00:00"),
		Entry("from N to the end", "40/10 * * * *", "2026-01-01 10:40:00", "2026-01-01 10:50:00", "2026-01-01 11:40:00"),
		Entry("by lists, ranges and names", "0 1,3-4 * FEB Sun", "2026-02-01 01:00:00", "2026-02-01 03:00:00", "2026-02-01 04:00:00"),
		Entry("weekly on Sunday", "@weekly", "2026-01-04 00:00:00"),
		Entry("every so many whole seconds", "@every 90.9s", "2026-01-01 10:01:31"),
		Entry("at most once a second", "@every 1ms", "2026-01-01 10:00:02"),
		Entry("in a named zone", "TZ=Asia/Kolkata @daily", "2026-01-01 18:30:00"),
		Entry("on a date that is decades away", "0 0 29 2 */7", "2032-02-29 00:00:00", "2060-02-29 00:00:00"),
		Entry("never on a date that does not exist", "0 0 30 2 *", "0001-01-01 00:00:00"),
	)

	It("goes by the zone of the time that it is given", func() {
		Expect(firings("@daily", start.In(time.FixedZone("", 2*3600)), 1)).To(ConsistOf("2026-01-01 22:00:00"))
	})

	It("skips a time that the clocks leave out, and repeats one that they repeat", func() {
		const text = "TZ=Europe/Berlin 30 2 * * *"
		Expect(firings(text, time.Date(2026, 3, 28, 12, 0, 0, 0, time.UTC), 1)).To(ConsistOf("2026-03-30 00:30:00"))
		Expect(firings(text, time.Date(2026, 10, 24, 12, 0, 0, 0, time.UTC), 2)).To(ConsistOf("2026-10-25 00:30:00", "2026-10-25 01:30:00"))
	})

	DescribeTable("is refused",
		func(text, want string) { Expect(schedule.Parse(text)).Error().To(MatchError(ContainSubstring(want))) },
		Entry("case 6: weekday 7", "0 0 * * 7", "Sunday as 0"),
		Entry("step 0", "*/0 * * * *", "at least 1"),
		Entry("four fields", "* * * *", "five fields"),
		Entry("seven fields", "* * * * * * *", "five fields"),
		Entry("no fields", " ", "no fields"),
		Entry("a falling range", "5-1 * * * *", "beyond end"),
		Entry("minute 60", "60 * * * *", "0-59"),
		Entry("L", "0 0 L * *", "a term is"),
		Entry("a field of commas", ", * * * * *", "only commas"),
		Entry("an unknown descriptor", "@reboot", "@daily"),
		Entry("CRON_TZ", "CRON_TZ=UTC @daily", "write TZ="),
		Entry("an unknown zone", "TZ=Mars/Olympus @daily", "IANA"),
		Entry("only a zone", "TZ=UTC", "no fields"),
		Entry("two zones", "TZ=UTC TZ=UTC", "two time zones"),
	)
})

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"*/15 * * * * *", "0 0 13 jan-mar 5,sun", "TZ=America/Santiago 0 0 * 9 0", "@every 1h", "0 0 30 2 ?"} {
		f.Add(seed, uint32(0))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		next, err := schedule.Parse(text)
		if err != nil {
			return
		}
		from := start.Add(time.Duration(seconds) * time.Second)
		if at := next(from); !at.IsZero() && (!at.After(from) || at.Nanosecond() != 0) {
			t.Fatalf("after %s it fires at %s", from, at)
		}
	})
}
