package values_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/davit-operator/davit/internal/module/values"
)

func TestValues(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Values")
}

const (
	configSchema = "openapi/config-values.yaml"
	valuesSchema = "openapi/values.yaml"
	// secret stands in values that no message may quote.
	secret = "hunter2"
)

type files map[string]string

func (f files) load() (*values.Schemas, []string, error) {
	return values.LoadSchemas("web", func(name string) ([]byte, error) {
		if text, ok := f[name]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
}

// yaml reads a module's section of the ConfigMap.
func yaml(text string) values.Map {
	GinkgoHelper()
	c, err := values.ParseConfigMap(map[string]string{"web": text})
	Expect(err).NotTo(HaveOccurred())
	return c.Modules["web"].Values
}

func web(static string, f files) *values.Section {
	GinkgoHelper()
	schemas, _, err := f.load()
	Expect(err).NotTo(HaveOccurred())
	return values.NewSection("web", yaml(static), schemas)
}

func configured(s *values.Section, config string) *values.Section {
	GinkgoHelper()
	next, dropped := s.WithConfig(yaml(config))
	Expect(dropped).To(BeEmpty())
	return next
}

func add(path, value string) string {
	return fmt.Sprintf(`{"op": "add", "path": %q, "value": %s}`, path, value)
}

func remove(path string) string { return fmt.Sprintf(`{"op": "remove", "path": %q}`, path) }

func operations(patch string) []values.Operation {
	GinkgoHelper()
	ops, _, err := values.ParsePatch([]byte(patch), "web")
	Expect(err).NotTo(HaveOccurred())
	return ops
}

// patched takes in each patch as the output of a run of its own.
func patched(s *values.Section, patches ...string) *values.Section {
	GinkgoHelper()
	for _, patch := range patches {
		var err error
		s, err = s.Patched(s, operations(patch))
		Expect(err).NotTo(HaveOccurred())
	}
	return s
}

func stored(s *values.Section) string {
	GinkgoHelper()
	text, err := json.Marshal(s.Patch())
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func holds(text string) OmegaMatcher { return HaveField("JSON()", BeEquivalentTo(text)) }

// says matches an error with this text and no secret.
func says(text string) OmegaMatcher {
	return MatchError(And(ContainSubstring(text), Not(ContainSubstring(secret))))
}
