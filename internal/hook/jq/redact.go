package jq

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/itchyny/gojq"
)

// opening matches the words with which gojq starts a message, and the name of a type after them.
// A value comes only later, after a colon, a bracket or a quote, or as a number.
var opening = regexp.MustCompile(`^[a-z@_][a-z0-9_]*(?: [a-z]+\b)*(?:: (?:null|boolean|number|string|array|object)\b)?`)

// withoutValues rewrites an error of gojq, which quotes what it worked on. That may be part of a Secret.
func withoutValues(err error, filter string) error {
	if raised, ok := errors.AsType[gojq.ValueError](err); ok {
		if text, ok := raised.Value().(string); ok && strings.Contains(filter, `"`+text+`"`) {
			return fmt.Errorf("the filter raised the error %q", text)
		}
		return errors.New("the filter raised an error, whose text is withheld since it may quote the object")
	}
	cause := opening.FindString(err.Error())
	switch {
	case strings.HasSuffix(cause, " to"):
		cause += " its input"
	case cause == "":
		cause = "it cannot be applied to this object"
	case !strings.Contains(cause, " "):
		cause += " cannot be applied to its input"
	}
	return fmt.Errorf("the filter failed: %s: guard that step with ? or //, and try it with jq on the object", cause)
}
