package controlplane

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// AuditedGroup holds the users whose requests a server [WithAudit] notes. It grants nothing.
const AuditedGroup = "audited"

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - {level: Metadata, userGroups: [` + AuditedGroup + `], omitStages: [ResponseStarted, ResponseComplete, Panic]}
`

// WithAudit is the [Option] that fills [Server.AuditLog].
func WithAudit(s *Server) { s.audited = true }

// Request is one HTTP request, as the server saw it arrive. Each page of a list is one.
type Request struct {
	User, Verb string
	// Resource is spelled as in RBAC rules, such as pods/eviction. It is empty for discovery.
	Resource string
}

// AuditLog reads a server's requests in order. A request is in it before the server acts on it.
type AuditLog struct {
	path   string
	offset int64
}

// AuditLog returns a reader that starts at the server's first request.
func (s *Server) AuditLog() *AuditLog { return &AuditLog{path: filepath.Join(s.dir, "audit.log")} }

func (s *Server) configureAudit() error {
	policy := filepath.Join(s.dir, "audit.yaml")
	s.api.Configure().
		Set("audit-policy-file", policy).
		Set("audit-log-path", s.AuditLog().path).
		Set("audit-log-maxsize", "10000") // In MB. The reader does not follow a rotation.
	return os.WriteFile(policy, []byte(auditPolicy), 0o600)
}

// Next returns the requests that have arrived since the last call.
func (l *AuditLog) Next() ([]Request, error) {
	file, err := os.Open(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the server has no audit log; start it WithAudit: %w", err)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(l.offset, io.SeekStart); err != nil {
		return nil, err
	}
	var requests []Request
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // A line that is half written is for the next call.
			return requests, nil
		}
		var event struct {
			Verb      string
			User      struct{ Username string }
			ObjectRef struct{ Resource, Subresource string }
		}
		if err = errors.Join(err, json.Unmarshal(line, &event)); err != nil {
			return nil, fmt.Errorf("reading %s: %w", l.path, err)
		}
		l.offset += int64(len(line))
		requests = append(requests, Request{
			User: event.User.Username, Verb: event.Verb,
			Resource: path.Join(event.ObjectRef.Resource, event.ObjectRef.Subresource),
		})
	}
}
