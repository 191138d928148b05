package webhooks

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Name is what a target's "webhooks" maps.
func (c Callee) Name() string { return cmp.Or(c.Service, c.Host) }

// ServerName is the name for which its certificate must be valid.
func (c Callee) ServerName() string {
	if c.Service == "" {
		return c.Host
	}
	return c.Service + "." + c.Namespace + ".svc"
}

func (c Callee) String() string {
	if c.Service != "" {
		return "the Service " + strconv.Quote(c.Service)
	}
	return "the host " + strconv.Quote(c.Host)
}

// A ClientConfig says where one webhook is called. It shares its fields with the object that it was found in.
type ClientConfig map[string]any

// ClientConfigs returns those of a webhook configuration, or that of a CRD's conversion webhook.
func ClientConfigs(o *unstructured.Unstructured) (configs []ClientConfig) {
	var hooks []any
	if IsConfiguration(o) {
		hooks, _ = o.Object["webhooks"].([]any)
	} else if o.GroupVersionKind().GroupKind() == apiextensionsv1.Kind("CustomResourceDefinition") {
		hook, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "conversion", "webhook")
		hooks = []any{hook}
	}
	for _, hook := range hooks {
		fields, _ := hook.(map[string]any)
		if config, ok := fields["clientConfig"].(map[string]any); ok {
			configs = append(configs, config)
		}
	}
	return configs
}

func (c ClientConfig) text(path ...string) string {
	text, _, _ := unstructured.NestedString(c, path...)
	return text
}

// Callee has no name if the config names no server, which an API server refuses.
func (c ClientConfig) Callee() Callee {
	if address, err := url.Parse(c.text("url")); err == nil && c.text("service", "name") == "" {
		return Callee{Host: address.Hostname()}
	}
	return Callee{Namespace: c.text("service", "namespace"), Service: c.text("service", "name")}
}

// Port returns that of the Service or the URL.
func (c ClientConfig) Port() int {
	const https = 443
	if address, err := url.Parse(c.text("url")); err == nil && address.Port() != "" {
		port, _ := strconv.Atoi(address.Port()) // Parse has checked it.
		return port
	}
	port, _, _ := unstructured.NestedNumberAsFloat64(c, "service", "port")
	return cmp.Or(int(port), https)
}

// DropPlaceholderBundles removes each caBundle that holds no certificate. Manifests leave such text for an injector to replace.
func DropPlaceholderBundles(o *unstructured.Unstructured) {
	for _, config := range ClientConfigs(o) {
		bundle, err := base64.StdEncoding.DecodeString(config.text("caBundle"))
		if err != nil || !x509.NewCertPool().AppendCertsFromPEM(bundle) {
			delete(config, "caBundle")
		}
	}
}

// Callees returns the servers that a webhook configuration, a CRD or an APIService has the API server call.
func Callees(o *unstructured.Unstructured) (callees []Callee) {
	if service := ExtensionService(o); service != "" {
		return []Callee{{Service: service}}
	}
	for _, config := range ClientConfigs(o) {
		if callee := config.Callee(); callee.Name() != "" && !slices.Contains(callees, callee) {
			callees = append(callees, callee)
		}
	}
	return callees
}
