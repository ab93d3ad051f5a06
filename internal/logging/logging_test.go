package logging_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/logging"
)

func TestLogging(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "logging")
}

var _ = DescribeTable("a level is read by its name",
	func(name string, level slog.Level, canonical string) {
		Expect(logging.ParseLevel(name)).To(Equal(level))
		Expect(logging.Name(level)).To(Equal(canonical))
	},
	Entry(nil, "trace", slog.LevelDebug-4, "trace"),
	Entry(nil, "INFO", slog.LevelInfo, "info"),
	Entry(nil, "Warning", slog.LevelWarn, "warn"),
	Entry(nil, "fatal", slog.LevelError+4, "fatal"),
)

var _ = DescribeTable("a record",
	func(ctx context.Context, style logging.Style, pattern string) {
		var out strings.Builder
		style.New(&out, slog.LevelInfo).Log(ctx, slog.LevelError+4, "level=up", "time", "noon")
		Expect(out.String()).To(MatchRegexp("^" + pattern + "\n$"))
	},
	Entry("of davit's", logging.Style{JSON: true}, `{"time":"[^"]+","level":"FATAL","msg":"level=up","time":"noon"}`),
	Entry("of shell-operator's", logging.Style{JSON: true, Logger: "x"}, `{"time":"[^".]+","level":"fatal","msg":"level=up","logger":"x","time":"noon"}`),
	Entry("with no time", logging.Style{NoTime: true}, `level=FATAL msg="level=up" time=noon`),
	Entry("in colour", logging.Style{Color: true, Logger: "x"}, `time=\S+ level=\x1b\[31mfatal\x1b\[0m msg="level=up" logger=x time=noon`),
)
