package live

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/programs"
	"github.com/podsim/podsim/internal/cluster/proxy"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/webhooks"
)

// A webhookRouter points webhooks at a run's processes, and refuses those that lead anywhere else.
type webhookRouter struct {
	// programs is nil if the run has no processes.
	programs *programs.Runner
	// ports names the port of each Service or host.
	ports map[string]string
	// servicesRun says that the cluster has real nodes, on which pods may answer for a Service.
	servicesRun bool
	// used are the addresses to which webhooks have been pointed.
	used []string
}

// route returns a spec whose admission and conversion webhooks are stripped, or call the processes.
// Admission webhooks come last in its set-up, which is over before a process could answer.
func (r *webhookRouter) route(spec *runspec.Spec) (*runspec.Spec, error) {
	routed := *spec
	if stripsWebhooks(spec) {
		routed.CRDs, routed.Setup = webhooks.Strip(spec.CRDs, spec.Setup)
		return &routed, nil
	}
	routed.CRDs, routed.Setup = slices.Clone(spec.CRDs), slices.DeleteFunc(slices.Clone(spec.Setup), webhooks.IsConfiguration)
	for i, crd := range spec.CRDs {
		if !webhooks.Converts(crd) {
			continue
		}
		routed.CRDs[i] = crd.DeepCopy()
		if err := r.point(routed.CRDs[i].Spec.Conversion.Webhook.ClientConfig); err != nil {
			return nil, fmt.Errorf("the conversion webhook of the CRD %s: %w", crd.Name, err)
		}
	}
	for _, o := range spec.Setup {
		if service := webhooks.ExtensionService(o); service != "" && !r.servicesRun {
			return nil, fmt.Errorf("APIService/%s: it calls the Service %s, which nothing serves here: "+
				"leave it out, or say `webhooks: strip`", o.GetName(), service)
		}
		if !webhooks.IsConfiguration(o) {
			continue
		}
		o = o.DeepCopy()
		if err := r.pointAdmission(o); err != nil {
			return nil, fmt.Errorf("%s/%s: %w", o.GetKind(), o.GetName(), err)
		}
		routed.Setup = append(routed.Setup, o)
	}
	return &routed, nil
}

func stripsWebhooks(spec *runspec.Spec) bool {
	return spec.Controller != nil && spec.Controller.StripWebhooks
}

func (r *webhookRouter) pointAdmission(configuration *unstructured.Unstructured) error {
	items, _ := configuration.Object["webhooks"].([]any)
	for _, item := range items {
		webhook, _ := item.(map[string]any)
		fields, ok := webhook["clientConfig"].(map[string]any)
		if !ok {
			continue // The API server says what is missing.
		}
		// Both kinds of webhook have these fields. A bundle's caBundle may be a placeholder that is not base64.
		var config apiextensionsv1.WebhookClientConfig
		callee := map[string]any{"url": fields["url"], "service": fields["service"]}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(callee, &config); err != nil {
			return fmt.Errorf("clientConfig: %w", err)
		}
		if err := r.point(&config); err != nil {
			return err
		}
		if config.Service == nil {
			webhook["clientConfig"] = map[string]any{"url": *config.URL, "caBundle": base64.StdEncoding.EncodeToString(config.CABundle)}
		}
	}
	return nil
}

// point makes config name the port that the target gives to its Service, or to the host of its URL.
func (r *webhookRouter) point(config *apiextensionsv1.WebhookClientConfig) error {
	var name, path, callee string
	if service := config.Service; service != nil {
		if r.servicesRun && r.programs == nil {
			return nil
		}
		name, path, callee = service.Name, ptr.Deref(service.Path, ""), "the Service "+service.Name
	} else {
		address, err := url.Parse(ptr.Deref(config.URL, ""))
		if err != nil || address.Hostname() == "" {
			return errors.New("clientConfig needs a service, or a url with a host")
		}
		name, path, callee = address.Hostname(), address.EscapedPath(), "the host "+address.Hostname()
	}
	if r.programs == nil {
		return fmt.Errorf("it calls %s, and the target has no process to answer: say `webhooks: strip`", callee)
	}
	port, ok := r.ports[name]
	if !ok {
		return fmt.Errorf("it calls %s: give that a port under the target's webhooks, or say `webhooks: strip`", callee)
	}
	address, err := r.programs.Address(port)
	if err != nil {
		return err
	}
	pair, err := proxy.LoopbackKeyPair()
	*config = apiextensionsv1.WebhookClientConfig{URL: new("https://" + address + path), CABundle: pair.Cert}
	r.used = append(r.used, address)
	return err
}
