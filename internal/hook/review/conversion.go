package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type conversionRequest struct {
	identified
	Desired string            `json:"desiredAPIVersion"`
	Objects []json.RawMessage `json:"objects"`
}

type conversionResponse struct {
	identified
	Objects []json.RawMessage `json:"convertedObjects"`
	Result  metav1.Status     `json:"result"`
}

// refusal ends a conversion, with a message for its caller and a problem for the log.
type refusal struct{ message, problem string }

// Convert answers the ConversionReview that was posted to path.
func (r *Routes) Convert(path string, body []byte, ask Ask) (Reply, error) {
	var request conversionRequest
	in, err := parse(body, &request)
	if err != nil {
		return Reply{}, err
	}
	refused, err := r.convert(strings.TrimPrefix(path, "/"), &request, ask)
	if err != nil {
		return Reply{}, err
	}
	if refused != nil {
		return in.reply(conversionResponse{request.identified, nil, metav1.Status{Status: metav1.StatusFailure, Message: refused.message}}, refused.problem)
	}
	return in.reply(conversionResponse{request.identified, request.Objects, metav1.Status{Status: metav1.StatusSuccess}}, "")
}

// convert replaces the request's objects, step by step. Each hook gets all of them, whatever their versions.
func (r *Routes) convert(crd string, request *conversionRequest, ask Ask) (*refusal, error) {
	sources, desired := versions(request.Objects), []string{request.Desired}
	left := sources
	if slices.Equal(left, desired) {
		return nil, nil
	}
	fix := "add a rule for that"
	for _, source := range sources {
		if source == request.Desired {
			continue
		}
		for _, step := range chain(r.rules[crd], source, request.Desired) {
			if refused, err := step.apply(request, ask); refused != nil || err != nil {
				return refused, err
			}
			if left = versions(request.Objects); slices.Equal(left, desired) {
				return nil, nil
			}
			fix = "check that there are rules for that, and that " + step.hook + " sets apiVersion with its group"
		}
	}
	return &refusal{
		fmt.Sprintf(conversionStopped, crd, request.Desired),
		fmt.Sprintf("objects of %.200q stay at %.200q, and do not reach %.200q; %s", crd, strings.Join(left, ", "), request.Desired, fix),
	}, nil
}

func (step rule) apply(request *conversionRequest, ask Ask) (*refusal, error) {
	call, err := step.call(request)
	if err != nil {
		return nil, err
	}
	call.FromVersion, call.ToVersion = step.From, step.To
	answer, err := ask(call)
	failed := fmt.Sprintf(conversionFailed, request.Desired)
	switch {
	case err != nil:
		return nil, err
	case answer.Problem != "":
		return &refusal{message: failed}, nil
	case len(answer.Response) == 0:
		return &refusal{nothingConverted, step.hook + " wrote nothing to CONVERSION_RESPONSE_PATH; " + conversionFix}, nil
	}
	var file conversionFile
	switch err := file.read(answer.Response); {
	case err != nil:
		return &refusal{failed, step.hook + ": " + err.Error()}, nil
	case file.Message != "":
		return &refusal{file.Message, fmt.Sprintf("%s refuses to convert from %s to %s: %.1000s", step.hook, step.From, step.To, file.Message)}, nil
	case len(file.Objects) != len(request.Objects):
		text := fmt.Sprintf("%s got %d objects to convert from %s to %s, and returned %d; return each of them, also those that need no change",
			step.hook, len(request.Objects), step.From, step.To, len(file.Objects))
		return &refusal{text, text}, nil
	}
	request.Objects = file.Objects
	return nil, nil
}

// versions are the objects' distinct ones, in the order of their first appearance.
func versions(objects []json.RawMessage) []string {
	var all []string
	seen := map[string]bool{}
	for _, object := range objects {
		var meta metav1.TypeMeta
		_ = json.Unmarshal(object, &meta) // What is no object has no version.
		if !seen[meta.APIVersion] {
			seen[meta.APIVersion], all = true, append(all, meta.APIVersion)
		}
	}
	return all
}
