package sim

import (
	"encoding/base64"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/sim/internal/proxy"
)

const admissionGroup = admissionv1.GroupName

func isWebhookConfiguration(o *unstructured.Unstructured) bool {
	kind := o.GroupVersionKind()
	return kind.Group == admissionGroup && (kind.Kind == "MutatingWebhookConfiguration" || kind.Kind == "ValidatingWebhookConfiguration")
}

// routeWebhooks returns a spec whose admission and conversion webhooks call the processes instead of Services.
// Admission webhooks come last in its set-up, which is over before a process could answer.
func (p *programs) routeWebhooks(spec *Spec) (*Spec, error) {
	pair, err := proxy.LoopbackKeyPair()
	if err != nil {
		return nil, err
	}
	routed := *spec
	routed.CRDs, routed.Setup = slices.Clone(spec.CRDs), slices.DeleteFunc(slices.Clone(spec.Setup), isWebhookConfiguration)
	for i, crd := range spec.CRDs {
		if routed.CRDs[i], err = p.routeConversion(crd, pair.Cert); err != nil {
			return nil, fmt.Errorf("the CRD %s: %w", crd.Name, err)
		}
	}
	for _, o := range spec.Setup {
		if !isWebhookConfiguration(o) || p.controller.StripWebhooks {
			continue
		}
		o = o.DeepCopy()
		if err := p.routeAdmission(o, pair.Cert); err != nil {
			return nil, fmt.Errorf("%s/%s: %w", o.GetKind(), o.GetName(), err)
		}
		routed.Setup = append(routed.Setup, o)
	}
	return &routed, nil
}

func (p *programs) routeAdmission(configuration *unstructured.Unstructured, certificate []byte) error {
	webhooks, _ := configuration.Object["webhooks"].([]any)
	for _, item := range webhooks {
		webhook, _ := item.(map[string]any)
		service, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "name")
		if service == "" {
			continue
		}
		path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
		url, err := p.webhookURL(service, path)
		if err != nil {
			return err
		}
		webhook["clientConfig"] = map[string]any{"url": url, "caBundle": base64.StdEncoding.EncodeToString(certificate)}
	}
	return nil
}

func (p *programs) routeConversion(crd *apiextensionsv1.CustomResourceDefinition, certificate []byte) (*apiextensionsv1.CustomResourceDefinition, error) {
	c := crd.Spec.Conversion
	if c == nil || c.Webhook == nil || c.Webhook.ClientConfig == nil || c.Webhook.ClientConfig.Service == nil {
		return crd, nil
	}
	crd = crd.DeepCopy()
	if p.controller.StripWebhooks {
		crd.Spec.Conversion = nil
		return crd, nil
	}
	service := c.Webhook.ClientConfig.Service
	url, err := p.webhookURL(service.Name, ptr.Deref(service.Path, ""))
	crd.Spec.Conversion.Webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: &url, CABundle: certificate}
	return crd, err
}

func (p *programs) webhookURL(service, path string) (string, error) {
	port, ok := p.controller.Webhooks[service]
	if !ok {
		return "", fmt.Errorf("it calls the Service %s: give that a port under the target's webhooks, or say `webhooks: strip`", service)
	}
	address, err := p.address(port)
	return "https://" + address + path, err
}
