package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/manager"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/webhooks"
)

// A call is one webhook's, or an APIService's.
type call struct {
	by     manifest.Object
	callee webhooks.Callee
	port   int
}

func (d *drafting) calls() (calls []call) {
	for _, o := range slices.Concat(d.manifests.CRDs(), d.setup) {
		for _, config := range webhooks.ClientConfigs(o.Unstructured) {
			if c := (call{o, config.Callee(), config.Port()}); c.callee.Name() != "" {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// chooseWebhooks leads the webhooks to the controller if it serves them all, and otherwise strips them.
func (d *drafting) chooseWebhooks(p *page) {
	calls := d.calls()
	if p.WebhookPorts = d.servedPorts(calls); p.WebhookPorts != nil {
		d.found("webhooks", "the controller serves %s", strings.Join(slices.Sorted(maps.Keys(p.WebhookPorts)), ", "))
		return
	}
	p.WebhookPorts = map[string]string{}
	var callees []string
	for _, c := range calls {
		if text := fmt.Sprintf("%s %q, which calls %s", c.by.GetKind(), c.by.GetName(), c.callee); !slices.Contains(p.Stripped, text) {
			p.Stripped = append(p.Stripped, text)
		}
		if p.WebhookPorts[c.callee.Name()] == "" {
			callees, p.WebhookPorts[c.callee.Name()] = append(callees, c.callee.String()), manager.WebhookPort
		}
	}
	if callees != nil {
		d.notef("`webhooks: strip` turns off the webhooks that call %s", strings.Join(callees, " and "))
	}
	if slices.ContainsFunc(d.setup, func(o manifest.Object) bool { return o.GetKind() == "MutatingWebhookConfiguration" }) {
		d.notef("no webhook fills in the sample, so give it any defaults that the controller counts on")
	}
}

// servedPorts returns the controller's port for each callee, or nil unless it serves all that the manifests have.
func (d *drafting) servedPorts(calls []call) map[string]string {
	if d.Runs != GoPackage || d.container == nil {
		return nil
	}
	ports, served := map[string]string{}, ""
	var absent []string
	for _, c := range calls {
		number, exists := d.container.PortBehind(c.callee, c.port, d.manifests.Objects)
		switch {
		case number != "":
			served = d.settings.PortName(number)
			ports[c.callee.Name()] = served
		case exists || !manifest.IsCRD(c.by.Unstructured):
			return nil
		default: // A CRD's patch often keeps the name that the Service had before kustomize gave it a prefix.
			absent = append(absent, c.callee.Name())
		}
	}
	if served == "" {
		return nil
	}
	for _, name := range absent {
		ports[name] = served
	}
	return ports
}
