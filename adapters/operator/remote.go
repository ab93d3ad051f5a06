package operator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/davit-operator/davit/adapters/internal/server"
	"github.com/davit-operator/davit/core"
)

// explainer answers /explain from what the running core knows.
func (l *loop) explainer(config core.Config) server.Explainer {
	return func(ctx context.Context, workload string) (int, string) {
		ref, err := parseWorkload(config, workload)
		if err != nil {
			return http.StatusBadRequest, err.Error() + "\n"
		}
		if why := outOfScope(config, ref.Namespace); why != "" {
			return http.StatusOK, notWatched(ref, why)
		}
		object, err := fetch(ctx, l.driver.client, ref)
		if err != nil {
			return http.StatusBadGateway, err.Error() + "\n"
		}
		text, err := ask(ctx, l, func() string { return l.driver.Explain(l.clock.Now(), ref, object) })
		switch {
		case err != nil:
			return http.StatusServiceUnavailable, "davit is stopping\n"
		case object == nil:
			return http.StatusNotFound, text
		}
		return http.StatusOK, text
	}
}

// ExplainFrom asks the davit that listens at address about the workload namespace/kind/name.
func ExplainFrom(ctx context.Context, address, workload string) (Explanation, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return Explanation{}, errors.New("--from is not an address; write it as http://localhost:8080")
	}
	base.Path, base.RawQuery = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), "/explain")+"/explain", url.Values{"object": {workload}}.Encode()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	response, text, err := download(ctx, base.String())
	switch {
	case err != nil:
		return Explanation{}, fmt.Errorf("cannot ask davit at %s: %w; check that `kubectl port-forward` runs, and to which port", base.Host, err)
	case response.Header.Get(server.ExplainHeader) == "":
		return Explanation{}, fmt.Errorf("what listens at %s has no /explain (%s); forward the port of davit's metrics", base.Host, response.Status)
	case response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound:
		return Explanation{}, errors.New(strings.TrimSpace(text))
	}
	return Explanation{Text: text, Absent: response.StatusCode == http.StatusNotFound}, nil
}

// download returns the response with its body read and closed.
func download(ctx context.Context, address string) (http.Response, string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return http.Response{}, "", err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return http.Response{}, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 16<<20))
	return *response, string(body), err
}
