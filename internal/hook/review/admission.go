package review

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Callers may match on these words, so they are shell-operator's.
const (
	runFailed         = "Hook failed"
	noVerdict         = "handle AdmissionReview: hook task prop error"
	noAdmissionHook   = "handle AdmissionReview: no hook found for '%s' '%s'"
	conversionFailed  = "Hook failed to convert to %s"
	nothingConverted  = "handle ConversionReview: hook task prop error"
	conversionStopped = "Conversion %s to %s was not successful"
)

// Admit answers the AdmissionReview that was posted to path.
func (r *Routes) Admit(path string, body []byte, ask Ask) (Reply, error) {
	var request identified
	in, err := parse(body, &request)
	if err != nil {
		return Reply{}, err
	}
	reply := func(response admissionv1.AdmissionResponse, problem string) (Reply, error) {
		response.UID = request.UID
		return in.reply(response, problem)
	}
	parts := segments(path)
	i := slices.IndexFunc(r.Webhooks, func(w Webhook) bool { return slices.Equal(segments(w.Path), parts) })
	if i < 0 {
		first, rest, _ := strings.Cut(strings.Join(parts, "/"), "/")
		return reply(denial(http.StatusInternalServerError, fmt.Sprintf(noAdmissionHook, first, rest)),
			fmt.Sprintf("no binding has the path %.200q; remove that webhook from its configuration", path))
	}
	w := r.Webhooks[i]
	call, err := w.call(in.Request)
	if err != nil {
		return Reply{}, err
	}
	switch answer, err := ask(call); {
	case err != nil:
		return Reply{}, err
	case answer.Problem != "":
		return reply(denial(http.StatusForbidden, runFailed), "")
	default:
		return reply(w.verdict(answer.Response))
	}
}

// verdict reads a response file.
func (w Webhook) verdict(data []byte) (response admissionv1.AdmissionResponse, problem string) {
	if len(data) == 0 {
		return denial(http.StatusInternalServerError, noVerdict),
			w.hook + ` wrote nothing to ADMISSION_RESPONSE_PATH; write {"allowed": true} or {"allowed": false, "message": "..."}`
	}
	var file admissionFile
	if err := file.read(data); err != nil {
		return denial(http.StatusForbidden, runFailed), w.hook + ": " + err.Error()
	}
	if response.Allowed = file.Allowed; !file.Allowed {
		response = denial(http.StatusForbidden, file.Message)
	}
	if response.Warnings = file.Warnings; len(file.Patch) > 0 {
		response.Patch, response.PatchType = file.Patch, new(admissionv1.PatchTypeJSONPatch)
	}
	return response, ""
}

func denial(code int32, message string) admissionv1.AdmissionResponse {
	return admissionv1.AdmissionResponse{Result: &metav1.Status{Code: code, Message: message}}
}
