package values_test

import (
	"fmt"
	"testing"

	"github.com/davit-operator/davit/internal/module/values"
)

func mustReadBack(t *testing.T, config values.Map) {
	t.Helper()
	text := values.EncodeSection("global", config)
	if back, err := values.ParseConfigMap(map[string]string{"global": text}); err != nil || !values.Equal(back.Global, config) {
		t.Fatalf("%#v was written as %q, and read back as %#v, %v", config, text, back, err)
	}
}

func FuzzConfigMap(f *testing.F) {
	f.Add("global", "a: &a {b: [yes, 1.5, ~]}\nc: {<<: *a}\nd: !!binary /w==\ne: |\n  \tx")
	f.Add("edgeProxyEnabled", "true")
	f.Fuzz(func(t *testing.T, key, text string) {
		if c, err := values.ParseConfigMap(map[string]string{key: text}); err == nil {
			mustReadBack(t, c.Global)
			mustReadBack(t, c.Modules[key].Values)
		}
	})
}

func FuzzValuesFile(f *testing.F) {
	f.Add("webEnabled: on\nweb: {a: [1, {b: 0o7}]}\nwbe: {}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, _, err := values.ParseFile("values.yaml", []byte(text))
		if err != nil {
			return
		}
		_, _ = file.Enabled("web")
		file.Strays([]string{"web"})
		if section, err := file.Section("web"); err == nil {
			mustReadBack(t, section)
		}
	})
}

func FuzzValuesPatch(f *testing.F) {
	f.Add(add("/global/l/-", `{"a~/": "\ud83d\ude00"}`) + "[" + remove("/global/m/a") + "," + add("/webEnabled", "true") + "]")
	f.Add(`{"op": "test", "path": "/global/l/0", "value": 1}`)
	s, _ := values.NewSection("global", nil, nil).WithConfig(values.Map{"l": []any{1.0}, "m": values.Map{"a": nil}})
	f.Fuzz(func(t *testing.T, patch string) {
		ops, _, err := values.ParsePatch([]byte(patch), "global")
		if err != nil {
			return
		}
		config, _, strictly := s.PatchedConfig(ops)
		mustReadBack(t, config)
		if _, err := s.Patched(s, ops); err == nil && strictly != nil && len(patch) < 1<<16 {
			t.Fatalf("it passes as a values patch, and fails as a config patch: %v", strictly)
		}
		if asJSON(s.Values()) != string(s.JSON()) {
			t.Fatal("it has changed the section that it was tried on")
		}
	})
}

func FuzzSchemas(f *testing.F) {
	f.Add("{required: [a], properties: {a: {type: integer, format: int32, multipleOf: 2, default: 2}, l: {items: {$ref: '#'}, uniqueItems: true}}}",
		"{x-extend: {schema: c}, x-required-for-helm: b, patternProperties: {'^b': {oneOf: [{enum: [1, x]}, {not: {pattern: a}}]}}}", "{l: [{a: 1}], b: x}")
	f.Fuzz(func(t *testing.T, config, effective, section string) {
		schemas, _, err := files{configSchema: config, valuesSchema: effective}.load()
		c, malformed := values.ParseConfigMap(map[string]string{"global": section})
		if err != nil || malformed != nil {
			return
		}
		verdict := func() string {
			s, _ := values.NewSection("global", nil, schemas).WithConfig(c.Global)
			return fmt.Sprint(string(s.JSON()), s.CheckConfig(c.Global), s.CheckForHelm())
		}
		if first, second := verdict(), verdict(); first != second {
			t.Fatalf("the verdict varies:\n%s\n%s", first, second)
		}
	})
}
