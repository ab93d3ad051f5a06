package retry_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/internal/retry"
	"github.com/davit-operator/davit/core/port"
)

var _ = DescribeTable("the pauses after a run of failures, which begin anew after a success",
	func(failure port.Failure, seconds []int) {
		var b retry.Backoff
		for range 2 {
			for _, want := range seconds {
				Expect(b.Next(&failure)).To(Equal(time.Duration(want) * time.Second))
			}
			Expect(b.Failures()).To(Equal(len(seconds)))
			b.Reset()
		}
	},
	Entry("double up to a limit", port.Failure{Class: port.Unknown}, []int{1, 2, 4, 8, 16, 30, 30}),
	Entry("spare only the first conflict", port.Failure{Class: port.Conflict}, []int{0, 1, 2}),
	Entry("spare only the first expiry", port.Failure{Class: port.Expired}, []int{0, 1, 2}),
	Entry("are at least the server's wish", port.Failure{Class: port.Throttled, RetryAfter: 3 * time.Second}, []int{3, 3, 4}),
	Entry("cut an endless wish short", port.Failure{Class: port.Throttled, RetryAfter: time.Hour}, []int{300}),
)
