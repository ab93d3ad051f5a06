package window_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/internal/window"
)

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339Nano, text)
	Expect(err).NotTo(HaveOccurred())
	return t
}

var _ = DescribeTable("a window is next open",
	func(text, now, want string) {
		w, err := window.Parse(text)
		Expect(err).NotTo(HaveOccurred())
		Expect(w.Next(at(now))).To(BeTemporally("==", at(want)))
	},
	Entry("at its opening, just before it", "0 2 * * * 1h", "2030-01-01T01:59:59.999999999Z", "2030-01-01T02:00:00Z"),
	Entry("now, at its opening", "0 2 * * * 1h", "2030-01-01T02:00:00Z", "2030-01-01T02:00:00Z"),
	Entry("now, just before its end", "0 2 * * * 1h", "2030-01-01T02:59:59.999999999Z", "2030-01-01T02:59:59.999999999Z"),
	Entry("tomorrow, at its end", "0 2 * * * 1h", "2030-01-01T03:00:00Z", "2030-01-02T02:00:00Z"),
	Entry("now, past midnight", "0 23 * * * 2h", "2030-01-02T00:30:00Z", "2030-01-02T00:30:00Z"),
	Entry("by its zone in winter", "0 2 * * * 1h Europe/Berlin", "2030-01-01T14:00:00Z", "2030-01-02T01:00:00Z"),
	Entry("by its zone in summer", "CRON_TZ=Europe/Berlin 0 2 * * * 1h", "2030-07-01T14:00:00Z", "2030-07-02T00:00:00Z"),
	Entry("a day later if spring skips its hour", "30 2 * * * 1h Europe/Berlin", "2030-03-30T14:00:00Z", "2030-04-01T00:30:00Z"),
	Entry("by UTC, whatever zone the clock has", "@daily 1h", "2030-01-01T14:00:00+09:00", "2030-01-02T00:00:00Z"),
	Entry("on Sunday, written as 7", "0 0 * * 7 1h", "2030-01-01T00:00:00Z", "2030-01-06T00:00:00Z"),
	Entry("on Sunday, at the end of a range", "0 0 * * 5-7 1h", "2030-01-05T12:00:00Z", "2030-01-06T00:00:00Z"),
	Entry("in any letter case and spacing", " @DAILY\t90M\r\n", "2030-01-01T01:00:00Z", "2030-01-01T01:00:00Z"),
)

var _ = DescribeTable("a window is refused",
	func(text, cause string) {
		_, err := window.Parse(text)
		Expect(err).To(MatchError(ContainSubstring(cause)))
	},
	Entry("with no length", "0 2 * * *", "five cron fields, a length"),
	Entry("with a zone in its length's place", "0 2 * * * Europe/Berlin", `length "Europe/Berlin"`),
	Entry("with a field for seconds", "0 0 2 * * * 1h", "six fields"),
	Entry("with a length in days", "0 2 * * * 1d", "units s, m and h"),
	Entry("with a length of nothing", "0 2 * * * 0s", "1s or more"),
	Entry("with an hour that no day has", "0 25 * * * 1h", "cron expression is not valid"),
	Entry("with an interval for an opening", "@every 1h", "cron expression is not valid"),
	Entry("with an unknown zone", "0 2 * * * 1h Mars/Olympus", `zone "Mars/Olympus"`),
	Entry("with the machine's zone", "0 2 * * * 1h Local", `zone "Local"`),
	Entry("with a path for a zone", "0 2 * * * 1h ../../etc/passwd", "is unknown"),
	Entry("with two zones", "TZ=UTC 0 2 * * * 1h UTC", "at most a time zone"),
	Entry("if it is open for years", "0 0 31 12 * 162000h Pacific/Apia", "more than a year"),
	Entry("on 30 February", "0 0 30 2 * 1h", "never opens"),
	Entry("past the limit of size", strings.Repeat("1,", 200)+"1 2 * * * 1h", "256 bytes"),
)

// FuzzParse demands that a window is open when it says that it opens.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"0 2 * * * 1h Europe/Berlin", "@weekly 4h", "TZ=UTC */5 * * * 5-7 1m", "TZ=", "TZ=UTC TZ=x 1 1 1 1 1h", "@ 1h"} {
		f.Add(text, uint32(200_000_000))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		w, err := window.Parse(text)
		if err != nil {
			return
		}
		g, now := NewWithT(t), time.Unix(1_700_000_000+int64(seconds), 0)
		if opens := w.Next(now); !opens.IsZero() {
			g.Expect(opens).To(BeTemporally(">=", now))
			g.Expect(w.Next(opens)).To(BeTemporally("==", opens))
		}
	})
}
