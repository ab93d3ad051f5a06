package main

import (
	"fmt"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the pages that are released at start", func() {
	mapping := func(mode, file string, anonymous, swapped int) string {
		return fmt.Sprintf("1000-a000 %s 00000000 fe:00 42   %s\nRss: 8 kB\nAnonymous: %d kB\nSwap: %d kB\nVmFlags: rd\n", mode, file, anonymous, swapped)
	}

	DescribeTable("are only those that the binary can give back", func(smaps string, want int) {
		Expect(cleanSpans(smaps, "/davit")).To(HaveLen(want))
	},
		Entry("code and constants", mapping("r-xp", "/davit", 0, 0)+mapping("r--p", "/davit", 0, 0), 2),
		Entry("not variables", mapping("rw-p", "/davit", 0, 0), 0),
		Entry("not relocated constants", mapping("r--p", "/davit", 4, 0), 0),
		Entry("nor those in swap", mapping("r--p", "/davit", 0, 4), 0),
		Entry("not another file", mapping("r-xp", "/libc.so", 0, 0), 0),
		Entry("not memory with no file", mapping("r--p", "", 0, 0), 0),
		Entry("not a mapping that is described in part", "1000-a000 r-xp 00000000 fe:00 42 /davit\nRss: 8 kB\n", 0),
	)

	It("are found in this process", func() {
		binary, err := os.Executable()
		Expect(err).NotTo(HaveOccurred())
		smaps, err := os.ReadFile("/proc/self/smaps")
		Expect(err).NotTo(HaveOccurred())

		Expect(cleanSpans(string(smaps), binary)).NotTo(BeEmpty())
	})
})
