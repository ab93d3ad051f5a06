package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/davit-operator/davit/core/port"
)

// Ask runs a hook, and sets the call's token. Its error means that the review gets no reply.
type Ask func(port.Asked) (port.Respond, error)

// Reply is the answer to a review. It goes out with status 200, whatever it says.
type Reply struct {
	Body []byte
	// Problem is for the log. It is empty when a hook has decided, or its run has failed, which the core reports.
	Problem string
}

// ErrBadReview is in the error for a body that is no review.
var ErrBadReview = errors.New("the body is not a review")

// incoming is a review of either sort and either version.
type incoming struct {
	metav1.TypeMeta
	Request json.RawMessage `json:"request"`
}

// parse also decodes the review's request into request.
func parse(body []byte, request any) (incoming, error) {
	var in incoming
	if err := json.Unmarshal(body, &in); err != nil {
		return in, fmt.Errorf("%w: %s", ErrBadReview, describe(err))
	}
	if len(in.Request) == 0 || string(in.Request) == "null" {
		return in, fmt.Errorf(`%w: it has no "request"`, ErrBadReview)
	}
	if err := json.Unmarshal(in.Request, request); err != nil {
		return in, fmt.Errorf("%w: in its request, %s", ErrBadReview, describe(err))
	}
	return in, nil
}

type identified struct {
	UID types.UID `json:"uid"`
}

func (in incoming) reply(response any, problem string) (Reply, error) {
	body, err := encode(struct {
		metav1.TypeMeta
		Response any `json:"response"`
	}{in.TypeMeta, response})
	return Reply{Body: body, Problem: problem}, err
}

// call shows a hook the request, under the one key that its context's review has.
func (o owner) call(request any) (port.Asked, error) {
	review, err := encode(map[string]any{"request": request})
	return port.Asked{Hook: o.hook, Binding: o.index, Review: review}, err
}

// encode gives compact JSON, and leaves the strings of raw parts as they are.
func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// describe words an error of the decoder's. Objects may be Secrets, so it shows no value.
func describe(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return "it is not a JSON object"
		}
		return fmt.Sprintf("%q has the wrong type", wrong.Field)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "it is not JSON (" + err.Error() + ")"
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "it ends before a JSON value is complete"
	}
	return err.Error()
}
