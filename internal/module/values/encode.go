package values

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/davit-operator/davit/internal/hook/document"
)

// EncodeSection gives the YAML for a key of the ConfigMap. [ParseConfigMap] reads the same values from it.
func EncodeSection(key string, config Map) string {
	text := encodeYAML(config, 0)
	// The encoder writes some strings as blocks that read back as others, such as one that starts with a tab.
	if back, err := parseSection(new(document.Reader), key, text); err == nil && Equal(back, config) {
		return text
	}
	return encodeYAML(config, yaml.DoubleQuotedStyle)
}

func encodeYAML(config Map, style yaml.Style) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	// Neither can fail: the nodes are well-formed, and a builder takes every write.
	_ = encoder.Encode(yamlNode(config, style))
	_ = encoder.Close()
	return text.String()
}

// yamlNode writes strings in the given style, and numbers as JSON does.
func yamlNode(value any, style yaml.Style) *yaml.Node {
	switch value := value.(type) {
	case Map:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, yamlNode(key, style), yamlNode(value[key], style))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value {
			node.Content = append(node.Content, yamlNode(item, style))
		}
		return node
	case string:
		if _, isWord := document.Truth(value); isWord {
			style = yaml.DoubleQuotedStyle
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Style: style}
	}
	text := string(encode(value))
	if text == "-0" {
		text = "-0.0" // An integer has no such sign.
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}
