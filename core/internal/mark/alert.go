package mark

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	jsonType = "application/json"
	statusOK = 200
	// firstError is the lowest HTTP status that tells of a failure.
	firstError = 400
)

// Message is the body of a POST, and which statuses say that it arrived.
type Message struct {
	ContentType string
	Body        []byte
	Accepts     func(status int) bool
}

// Webhook is what Reloader posts in place of a reload.
func Webhook() Message {
	return Message{jsonType, []byte(`{"webhook":"update successful"}`), func(int) bool { return true }}
}

// Alert is what Reloader posts to a sink after a reload.
func (s Source) Alert(sink, info, kind, workload string) Message {
	text := fmt.Sprintf("Reloader detected changes in *%s* of type *%s* in namespace *%s*. Hence reloaded *%s* of type *%s* in namespace *%s*",
		s.Name, s.Type, s.Namespace, workload, kind, s.Namespace)
	if info != "" {
		text = info + " : " + text
	}
	quoted, _ := json.Marshal(text) // A string cannot fail.
	noError := func(status int) bool { return status < firstError }
	switch sink {
	case "slack":
		return Message{jsonType, fmt.Appendf(nil, `{"attachments":[{"color":"good","author_name":"Reloader","text":%s}]}`, quoted), noError}
	case "teams", "gchat":
		return Message{jsonType, fmt.Appendf(nil, `{"text":%s}`, quoted), func(status int) bool { return status == statusOK }}
	}
	return Message{"text/plain", []byte(strings.ReplaceAll(text, "*", "")), noError}
}
