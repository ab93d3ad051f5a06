package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// debugClient holds the flag that the debug commands share.
type debugClient struct{ socket string }

func (d *debugClient) list(ctx context.Context, out io.Writer, r route, format string) error {
	if !slices.Contains([]string{"text", "json", "yaml"}, format) {
		return fmt.Errorf("--output %q is unknown; use text, json or yaml", format)
	}
	return d.ask(ctx, out, strings.TrimSuffix(r.path+"."+format+"?"+r.query.Encode(), "?"), nil)
}

// ask gets a path, or posts a form to it, and writes the answer as whole lines.
func (d *debugClient) ask(ctx context.Context, out io.Writer, path string, form url.Values) error {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://unix"+path, strings.NewReader(form.Encode()))
	if err != nil {
		return fmt.Errorf("%q is not a path; write one such as /queue/list.json", path)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true, ResponseHeaderTimeout: time.Minute,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", d.socket)
		},
	}}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("no operator answers at the debug socket: %w; start it with --debug-unix-socket, "+
			"and run this as its user with the same flag", errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return fmt.Errorf("the operator's answer broke off: %w; check that it still runs", err)
	case response.StatusCode == http.StatusNotFound:
		return fmt.Errorf("the debug API has no %s; write a path such as /queue/list.json", path)
	case response.StatusCode != http.StatusOK:
		return errors.New(string(bytes.TrimSpace(body)))
	case len(body) > 0 && !bytes.HasSuffix(body, []byte("\n")):
		body = append(body, '\n')
	}
	_, err = out.Write(body)
	return err
}
