package patchfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/davit-operator/davit/internal/hook/document"
	"github.com/davit-operator/davit/internal/hook/jq"
	"github.com/davit-operator/davit/internal/suggest"
)

var verbs = []string{
	string(Create), string(CreateIfNotExists), string(CreateOrUpdate),
	string(Delete), string(DeleteInBackground), string(DeleteNonCascading),
	string(MergePatch), string(JSONPatch), string(JQPatch),
}

// draft turns one document into an operation.
type draft struct {
	reader  *document.Reader
	report  func(error)
	members map[string]any
}

func (d *draft) fault(format string, args ...any) { d.report(fmt.Errorf(format, args...)) }

func (d *draft) operation(content any) Operation {
	var isMap bool
	if d.members, isMap = content.(map[string]any); !isMap {
		d.fault("it is %s: write each operation as a map of its own, one after another in JSON or with --- between them in YAML", document.KindOf(content))
		return Operation{}
	}
	op := Operation{Verb: Verb(d.required("operation", "one of "+strings.Join(verbs, ", ")))}
	switch op.Verb {
	case "":
	case Create, CreateIfNotExists, CreateOrUpdate:
		d.object(&op)
	case Delete, DeleteInBackground, DeleteNonCascading:
		d.target(&op)
	case MergePatch, JSONPatch, JQPatch:
		d.target(&op)
		d.patch(&op)
	default:
		if near, ok := suggest.Nearest(document.Short(string(op.Verb)), verbs); ok {
			d.fault("operation is not known: did you mean %s?", near)
		} else {
			d.fault("operation is not known: use one of %s", strings.Join(verbs, ", "))
		}
	}
	return op
}

func (d *draft) target(op *Operation) {
	op.APIVersion, op.Namespace = d.text("apiVersion"), d.text("namespace")
	op.Kind, op.Name = d.required("kind", "the object's kind"), d.required("name", "the object's name")
}

func (d *draft) object(op *Operation) {
	object, ok := d.body("object", document.Map).(map[string]any)
	if !ok {
		return
	}
	metadata, _ := object["metadata"].(map[string]any)
	text := func(members map[string]any, prefix, key string) string {
		s, ok := members[key].(string)
		if !ok && members[key] != nil {
			d.fault("%s%s is %s: write a string, in quotes", prefix, key, document.KindOf(members[key]))
		}
		return s
	}
	op.Object = object
	op.APIVersion, op.Kind = text(object, "object.", "apiVersion"), text(object, "object.", "kind")
	op.Namespace, op.Name = text(metadata, "object.metadata.", "namespace"), text(metadata, "object.metadata.", "name")
	if kind := object["kind"]; kind == nil || kind == "" {
		d.fault("object.kind is missing: give a whole object, with apiVersion, kind and metadata")
	}
}

func (d *draft) patch(op *Operation) {
	op.Subresource = strings.Trim(d.text("subresource"), "/")
	if strings.Contains(op.Subresource, "/") {
		d.fault("subresource has several parts: name one, such as status")
	}
	op.IgnoreMissing = d.flag("ignoreMissingObject")
	op.DespiteFailure = d.flag("ignoreHookError") && op.Subresource == "status"
	var body any
	switch op.Verb {
	case MergePatch:
		body = d.body("mergePatch", document.Map)
	case JSONPatch:
		body = d.body("jsonPatch", document.List)
		if steps, ok := d.members["jsonPatch"].([]any); ok && len(steps) > 0 {
			d.firstStep(steps[0])
		}
	default:
		if text := d.required("jqFilter", "a filter that gives the changed object"); text != "" {
			op.Filter = d.filter(text)
		}
		return
	}
	var err error
	if op.Patch, err = json.Marshal(body); err != nil {
		d.fault("the patch has no form in JSON: use only maps, lists, strings, finite numbers and booleans")
	}
}

func (d *draft) filter(text string) jq.Filter {
	filter, err := jq.Compile(text)
	if err != nil {
		// The rest quotes the filter, into which a hook may have put the value that it wants to set.
		where, _, _ := strings.Cut(err.Error(), ":")
		d.fault("jqFilter: %s: try it with jq", where)
	}
	return filter
}

// firstStep catches a patch of the wrong shape. The API server judges the rest.
func (d *draft) firstStep(step any) {
	members, _ := step.(map[string]any)
	op, _ := members["op"].(string)
	path, _ := members["path"].(string)
	_, hasValue := members["value"]
	switch {
	case op == "" || path == "":
		d.fault(`jsonPatch[0] needs op and path: write it as {"op": "add", "path": "/data/key", "value": "text"}`)
	case !hasValue && op != "remove" && op != "move" && op != "copy":
		d.fault("jsonPatch[0].value is missing: only remove, move and copy go without one")
	}
}

// body reads a key that holds a map or a list, as such or as a string of YAML or JSON. It gives nil after a fault.
func (d *draft) body(key string, want document.Kind) any {
	value := d.members[key]
	fix := fmt.Sprintf("%s, or a string that holds one in YAML or JSON", want)
	switch v := value.(type) {
	case nil:
		d.missing(key, fix)
		return nil
	case string:
		if value = nil; kjson.Unmarshal([]byte(v), &value) != nil {
			parsed, err := d.reader.First([]byte(v), document.YAML11)
			if err != nil {
				d.fault("in the string of %s: %w", key, err)
				return nil
			}
			value = parsed.Plain()
		}
	case map[string]any:
		if len(v) == 0 {
			d.fault("%s is empty: fill it, or leave the operation out", key)
			return nil
		}
	case []any:
		if len(v) == 0 {
			d.fault("%s is empty: fill it, or leave the operation out", key)
			return nil
		}
	}
	if got := document.KindOf(value); got != want {
		d.fault("%s holds %s: give %s", key, got, fix)
		return nil
	}
	return value
}

func (d *draft) text(key string) string {
	switch v := d.members[key].(type) {
	case nil:
		return ""
	case []any, map[string]any:
		d.fault("%s is %s: write a string", key, document.KindOf(v))
		return ""
	default:
		return fmt.Sprint(v)
	}
}

func (d *draft) required(key, what string) string {
	if value := d.members[key]; value == nil || value == "" {
		d.missing(key, what)
	}
	return d.text(key)
}

// missing points to an unknown key that looks like the missing one, since such keys are otherwise ignored.
func (d *draft) missing(key, what string) {
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(d.members)), func(k string) bool { return slices.Contains(keys, k) })
	if near, ok := suggest.Nearest(key, unknown); ok {
		d.fault("%s is missing: is %q a misspelling of it?", key, document.Short(near))
		return
	}
	d.fault("%s is missing: give %s", key, what)
}

func (d *draft) flag(key string) bool {
	switch v := d.members[key].(type) {
	case nil:
		return false
	case bool:
		return v
	case string:
		if truth, ok := document.Truth(v); ok {
			return truth
		}
	}
	d.fault("%s is %s: write true or false", key, document.KindOf(d.members[key]))
	return false
}
