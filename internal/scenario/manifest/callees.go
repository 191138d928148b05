package manifest

import (
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/webhooks"
)

// A Callee is a server that an object makes the API server call.
type Callee struct {
	// Name is a Service's, or else the host of a URL. A target's "webhooks" maps it.
	Name      string
	IsService bool
}

func (c Callee) String() string {
	if c.IsService {
		return "the Service " + JSON(c.Name)
	}
	return "the host " + JSON(c.Name)
}

// Callees returns those of a webhook configuration, of a CRD's conversion webhook, or of an APIService.
func Callees(o *unstructured.Unstructured) (callees []Callee) {
	if service := webhooks.ExtensionService(o); service != "" {
		return []Callee{{service, true}}
	}
	var hooks []any
	if webhooks.IsConfiguration(o) {
		hooks, _ = o.Object["webhooks"].([]any)
	} else if hook, _, _ := unstructured.NestedFieldNoCopy(o.Object, "spec", "conversion", "webhook"); IsCRD(o) {
		hooks = []any{hook}
	}
	for _, hook := range hooks {
		fields, _ := hook.(map[string]any)
		callee := Callee{Text(fields, "clientConfig", "service", "name"), true}
		if address, err := url.Parse(Text(fields, "clientConfig", "url")); callee.Name == "" && err == nil {
			callee = Callee{Name: address.Hostname()}
		}
		if callee.Name != "" && !slices.Contains(callees, callee) {
			callees = append(callees, callee)
		}
	}
	return callees
}
