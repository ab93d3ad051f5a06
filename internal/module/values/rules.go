package values

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	failures "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/davit-operator/davit/internal/hook/document"
)

// keywordOf has the library's failures whose messages hold the rule and nothing of the value.
var keywordOf = map[int32]string{
	failures.TooLongFailCode: "maxLength", failures.TooShortFailCode: "minLength", failures.PatternFailCode: "pattern",
	failures.MaxFailCode: "maximum", failures.MinFailCode: "minimum", failures.MultipleOfFailCode: "multipleOf",
	failures.MaxItemsFailCode: "maxItems", failures.MinItemsFailCode: "minItems",
	failures.TooManyPropertiesCode: "maxProperties", failures.TooFewPropertiesCode: "minProperties",
}

// breach gives the first rule that a value breaks, and how. The keyword is empty if it breaks none.
func breach(rules *spec.SchemaProps, value any) (keyword, problem string) {
	if rules == nil {
		return "", ""
	}
	// The library lets a format excuse the wrong type, so the type goes first, alone.
	if judge(spec.SchemaProps{Type: rules.Type, Nullable: rules.Nullable}, value) != nil {
		return "type", fmt.Sprintf("is %s, and must be of type %s", document.KindOf(value), strings.Join(rules.Type, " or "))
	}
	rest := *rules
	if _, isText := value.(string); !isText && len(rest.Type) == 0 {
		rest.Format = ""
	}
	if value == nil && slices.Contains(rest.Enum, nil) {
		rest.Enum = nil
	}
	err := judge(rest, value)
	if err == nil {
		return "", ""
	}
	failure, ok := errors.AsType[*failures.Validation](err)
	switch {
	case ok && failure.Code() == failures.EnumFailCode:
		return "enum", "must be one of " + document.Short(string(encode(rules.Enum)))
	case ok && keywordOf[failure.Code()] != "":
		return keywordOf[failure.Code()], "must " + strings.TrimPrefix(failure.Error(), " in body should ")
	case rules.Format != "":
		return "format", "must have the format " + rules.Format
	}
	return "type", "does not fit the type " + strings.Join(rules.Type, " or ") + ", or a bound in the schema does not"
}

func judge(rules spec.SchemaProps, value any) error {
	if result := validate.NewSchemaValidator(&spec.Schema{SchemaProps: rules}, nil, "", strfmt.Default).Validate(value); !result.IsValid() {
		return result.Errors[0]
	}
	return nil
}
