package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// reshaping are the beginnings of the keys whose objects change how a server answers. It follows
// them with a delay and gives no signal, so it cannot be taken back from them.
var reshaping = []string{"apiextensions.k8s.io/", "apiregistration.k8s.io/", "mutating", "validating", "flowschemas/", "prioritylevelconfigurations/", "servicecidrs/"}

// ownLease begins the key of the Lease that a server goes on renewing.
const ownLease = "leases/kube-system/apiserver-"

// Mark is all that a server held at one moment, by etcd's keys.
type Mark map[string][]byte

// keyValue is in the JSON form of etcd's API.
type keyValue struct {
	Key      []byte `json:"key"`
	Value    []byte `json:"value,omitempty"`
	RangeEnd []byte `json:"range_end,omitempty"`
}

// Mark notes what the server holds.
func (s *Server) Mark(ctx context.Context) (Mark, error) {
	var answer struct {
		Kvs []keyValue `json:"kvs"`
	}
	if err := s.askEtcd(ctx, "range", keyValue{Key: []byte(s.prefix + "/"), RangeEnd: []byte(s.prefix + "0")}, &answer); err != nil {
		return nil, err
	}
	mark := Mark{}
	for _, entry := range answer.Kvs {
		if name := strings.TrimPrefix(string(entry.Key), s.prefix+"/"); !strings.HasPrefix(name, ownLease) {
			mark[name] = entry.Value
		}
	}
	return mark, nil
}

// Rewind makes the server hold exactly what it did at the mark, past finalizers and admission, which is
// many times faster than starting another. Resource versions go on rising. Nobody may write meanwhile.
// It reports false, and changes nothing, if a CRD, a webhook or the like has changed.
func (s *Server) Rewind(ctx context.Context, to Mark) (bool, error) {
	now, err := s.Mark(ctx)
	if err != nil {
		return false, err
	}
	var steps []map[string]keyValue
	possible := true
	add := func(verb, name string, value []byte) {
		steps = append(steps, map[string]keyValue{verb: {Key: []byte(s.prefix + "/" + name), Value: value}})
		possible = possible && !slices.ContainsFunc(reshaping, func(start string) bool { return strings.HasPrefix(name, start) })
	}
	for name := range now {
		if to[name] == nil {
			add("request_delete_range", name, nil)
		}
	}
	for name, value := range to {
		if !bytes.Equal(now[name], value) {
			add("request_put", name, value)
		}
	}
	if !possible {
		return false, nil
	}
	const mostInTransaction = 128
	for some := range slices.Chunk(steps, mostInTransaction) {
		if err := s.askEtcd(ctx, "txn", map[string][]map[string]keyValue{"success": some}, &struct{}{}); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (s *Server) askEtcd(ctx context.Context, method string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.api.EtcdURL.JoinPath("v3/kv", method).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	// A transport of its own takes no proxy from the environment, and leaves no connection open.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("asking etcd: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("asking etcd: %s", response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
