package mark_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/core/internal/mark"
)

type text = map[string]string

var _ = DescribeTable("xing's checksum",
	func(checksum mark.Checksum, want string) { Expect(checksum.String()).To(Equal(want)) },
	Entry("of one key", mark.ConfigMapChecksum(text{"mode": "fast"}), "819cceaa52adb92b"),
	Entry("of text that JSON escapes", mark.ConfigMapChecksum(text{"port": "80", "Zone": "é", "rule": "a<b&c\n"}), "508334512a9152f6"),
	Entry("of a Secret", mark.SecretChecksum(map[string][]byte{"user": []byte("ada"), "pin": []byte("4711"), "note": nil}), "b0d80b2b7988f6f8"),
	Entry("of no data", mark.ConfigMapChecksum(text{}), "74234e98afe7498f"),
	Entry("of a Secret with no data", mark.SecretChecksum(nil), "74234e98afe7498f"),
	Entry("of a form feed", mark.ConfigMapChecksum(text{"page": "a\fb"}), "3897c6b3a8c52bf8"),
)

var _ = It("accepts both spellings of a form feed, and nothing else", func() {
	checksum := mark.ConfigMapChecksum(text{"page": "a\fb"})
	Expect(checksum.Matches("3897c6b3a8c52bf8")).To(BeTrue())
	Expect(checksum.Matches("23e316839313070c")).To(BeTrue())
	Expect(checksum.Matches("819cceaa52adb92b")).To(BeFalse())
})

// FuzzChecksum holds the encoder to Go's own, which gives the spelling of later builds of xing.
func FuzzChecksum(f *testing.F) {
	for _, value := range []string{"", "\b\f\x00\x1f\x7f\"\\/", "\u2028\u2029\ufffd😀", strings.Repeat("<é", 3000)} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) {
			value = string([]rune(value)) // The API server's JSON has done that before xing sees it.
		}
		g, data := NewWithT(t), text{"b": value, "a.b": "x"}
		encoded, err := json.Marshal(data)
		g.Expect(err).NotTo(HaveOccurred())
		sum := sha256.Sum256(encoded)
		g.Expect(mark.ConfigMapChecksum(data).Matches(hex.EncodeToString(sum[:8]))).To(BeTrue())
	})
}

var _ = DescribeTable("xing's record reads as empty", func(raw string) { Expect(mark.ParseXingRecord(raw)).To(BeEmpty()) },
	Entry("if it is null", "null"), Entry("if it is cut off", `{"a":"b"`), Entry("if it has a number", `{"a":"b","c":1}`),
)

var _ = It("never repeats xing's trigger", func() {
	now := time.Date(2026, 3, 7, 9, 0, 5, 500, time.UTC)
	Expect(mark.XingTimestamp(now, "")).To(Equal("Mar  7 09:00:05"))
	Expect(mark.XingTimestamp(now, "Mar  7 09:00:05")).To(Equal("Mar  7 09:00:06"))
})

var _ = DescribeTable("Reloader's hash",
	func(hash mark.Hash, want string) { Expect(hash.String()).To(Equal(want)) },
	Entry("of one key", mark.ConfigMapHash(text{"mode": "fast"}, nil), "5c2d289d83025acfe3f04ea87e45d160f79511fb"),
	Entry("sorts whole entries", mark.ConfigMapHash(text{"a": "1", "a.b": "2"}, map[string][]byte{"z": {0, 255}}), "ca017c99e99858c1bcfd5ec90388b3289c89d994"),
	Entry("of no data", mark.ConfigMapHash(nil, nil), "da39a3ee5e6b4b0d3255bfef95601890afd80709"),
	Entry("of a Secret", mark.SecretHash(map[string][]byte{"pin": []byte("4712")}), "6ed59cac256f2bdbfc024de712d2a7de4363aaf4"),
	Entry("of a pod's status", mark.StatusHash("vault", []string{"b=2", "A=1"}),
		mark.ConfigMapHash(text{"A": "1", "SecretProviderClassName": "vault", "b": "2"}, nil).String()),
)

var _ = DescribeTable("Reloader's variable", func(name, want string) { Expect(mark.Variable(name, "SECRET")).To(Equal(want)) },
	Entry("for dots and dashes", "db-eu.v2", "STAKATER_DB_EU_V2_SECRET"),
	Entry("for a run of them", "a--b", "STAKATER_A_B_SECRET"),
)

var _ = DescribeTable("Reloader's alert",
	func(sink, contentType, body string, accepts204 bool) {
		alert := mark.Source{Type: "SECRET", Name: "db", Namespace: "shop"}.Alert(sink, `"eu"`, "Deployment", "web")
		Expect(alert.ContentType).To(Equal(contentType))
		Expect(string(alert.Body)).To(Equal(strings.ReplaceAll(body, "TEXT", `\"eu\" : Reloader detected changes in *db* of type *SECRET* `+
			`in namespace *shop*. Hence reloaded *web* of type *Deployment* in namespace *shop*`)))
		Expect([]bool{alert.Accepts(200), alert.Accepts(204), alert.Accepts(400)}).To(Equal([]bool{true, accepts204, false}))
	},
	Entry("for Slack", "slack", "application/json", `{"attachments":[{"color":"good","author_name":"Reloader","text":"TEXT"}]}`, true),
	Entry("for Teams", "teams", "application/json", `{"text":"TEXT"}`, false),
	Entry("for Google Chat", "gchat", "application/json", `{"text":"TEXT"}`, false),
	Entry("for any other", "", "text/plain", `"eu" : Reloader detected changes in db of type SECRET in namespace shop. `+
		`Hence reloaded web of type Deployment in namespace shop`, true),
)
