package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const noBreakSpace = "\u00a0"

func syntaxError(err error, data []byte) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(cause, "unknown anchor") {
		return errors.New("not valid YAML: an alias names no anchor: put quotes around a value that starts with *")
	}
	reported := 1 // The parser gives no number for the first line.
	_, _ = fmt.Sscanf(cause, "line %d:", &reported)
	return fmt.Errorf("not valid YAML or JSON: %s: %s", cause, remedy(data, reported))
}

// remedy looks at the reported line and its neighbours for what an editor does not show, or a copy has brought along.
func remedy(data []byte, reported int) string {
	number := 0
	for line := range bytes.Lines(WithoutBOM(data)) {
		switch number++; {
		case number < reported-1 || number > reported+1:
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Sprintf("line %d is a fence of Markdown: remove it", number)
		case bytes.HasPrefix(line, []byte("\t")) && strings.TrimSpace(string(line)) != "" && !isFlow(data):
			return fmt.Sprintf("line %d is indented with a tab: use spaces", number)
		case bytes.Contains(line, []byte(":"+noBreakSpace)):
			return fmt.Sprintf("line %d has a no-break space after a colon: use a plain one", number)
		}
	}
	return "check the indentation, quotes and brackets there"
}

// isFlow reports whether the text starts as JSON does, where tabs do no harm.
func isFlow(data []byte) bool {
	return bytes.IndexAny(bytes.TrimSpace(WithoutBOM(data)), "{[") == 0
}
