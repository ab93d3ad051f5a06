package compat

import (
	"fmt"
	"strings"

	"github.com/davit-operator/davit/adapters/operator"
)

// webhookFlags are those of one server.
type webhookFlags struct {
	operator.WebhookServer
	stem   string
	listen address
}

func (f *shellFlags) bindWebhooks() {
	define(f, f.StringVar, &f.Webhooks.Configuration, "", "validating-webhook-configuration-name", "shell-operator-hooks",
		`name of the webhook configurations, before "-hooks"`)
	define(f, f.StringVar, &f.Webhooks.FailurePolicy, "", "validating-webhook-failure-policy", "Fail", "Fail or Ignore, for bindings that name no policy")
	f.bindServer(&f.admission, "validating", "9680")
	f.bindServer(&f.conversion, "conversion", "9681")
}

func (f *shellFlags) bindServer(w *webhookFlags, job, port string) {
	w.stem = job + "-webhook-"
	folder := "/" + job + "-certs/"
	define(f, f.StringVar, &w.Service, "", w.stem+"service-name", "shell-operator-"+job+"-svc", "Service that leads to the server")
	define(f, f.StringVar, &w.Cert, "", w.stem+"server-cert", folder+"tls.crt", "the server's certificate")
	define(f, f.StringVar, &w.Key, "", w.stem+"server-key", folder+"tls.key", "its key")
	define(f, f.StringVar, &w.CA, "", w.stem+"ca", folder+"ca.crt", "the CA that signed it")
	f.StringArrayVar(&w.ClientCAs, w.stem+"client-ca", nil,
		"admit only callers whose certificate this `CA` signed; repeatable [$"+variableOf(w.stem+"client-ca")+", split at commas]")
	define(f, f.StringVar, &w.listen.host, "", w.stem+"listen-address", "0.0.0.0", "the server's address")
	define(f, f.StringVar, &w.listen.port, "", w.stem+"listen-port", port, "its port")
	f.StringVar(&w.URL, w.stem+"url", "", "register the server at this `URL`, in place of the Service")
	f.ownFlags(w.stem + "url")
}

func (f *shellFlags) completeWebhooks(getenv environment) error {
	f.Webhooks.Admission, f.Webhooks.Conversion = f.completeServer(f.admission, getenv), f.completeServer(f.conversion, getenv)
	if policy := f.Webhooks.FailurePolicy; policy != "Fail" && policy != "Ignore" {
		return fmt.Errorf("validating-webhook-failure-policy %q is unknown; use Fail or Ignore", policy)
	}
	return nil
}

func (f *shellFlags) completeServer(w webhookFlags, getenv environment) operator.WebhookServer {
	if list := getenv(variableOf(w.stem + "client-ca")); list != "" && len(w.ClientCAs) == 0 {
		w.ClientCAs = strings.Split(list, ",")
	}
	w.Listen = w.listen.String()
	w.FilesOptional = !f.Changed(w.stem+"server-cert") && !f.Changed(w.stem+"server-key") && !f.Changed(w.stem+"ca")
	return w.WebhookServer
}
