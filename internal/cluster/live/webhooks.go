package live

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/authority"
	"github.com/podsim/podsim/internal/cluster/webhookservers"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// A webhookInstaller readies a spec's webhooks to be served by its controller, and refuses those that lead anywhere else.
type webhookInstaller struct {
	servers webhookservers.Options
	// podsAnswer says that the cluster has real nodes and the controller no processes, so that pods answer for a Service.
	podsAnswer bool
	// servicePorts are those of each Service that a webhook calls.
	servicePorts map[webhooks.Callee][]int
}

// prepare returns a spec whose admission and conversion webhooks are stripped, or trust podsim's authority, as they would
// once cert-manager had injected its own.
func (w *webhookInstaller) prepare(spec *runspec.Spec) (*runspec.Spec, error) {
	ready := *spec
	if stripsWebhooks(spec) {
		ready.CRDs, ready.Setup = webhooks.Strip(spec.CRDs, spec.Setup)
		return &ready, nil
	}
	ready.CRDs, ready.Setup = slices.Clone(spec.CRDs), slices.Clone(spec.Setup)
	for i, crd := range spec.CRDs {
		if !webhooks.Converts(crd) {
			continue
		}
		config, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd.Spec.Conversion.Webhook.ClientConfig)
		if err != nil {
			return nil, err
		}
		if served, err := w.serve(config); err != nil {
			return nil, fmt.Errorf("the conversion webhook of the CRD %s: %w", crd.Name, err)
		} else if served {
			ready.CRDs[i] = crd.DeepCopy()
			ready.CRDs[i].Spec.Conversion.Webhook.ClientConfig.CABundle = authority.Real().Bundle()
		}
	}
	for i, o := range spec.Setup {
		if service := webhooks.ExtensionService(o); service != "" && !w.podsAnswer {
			return nil, fmt.Errorf("APIService/%s: it calls the Service %s, which nothing serves here: "+
				"leave it out, or say `webhooks: strip`", o.GetName(), service)
		}
		if webhooks.IsConfiguration(o) {
			ready.Setup[i] = o.DeepCopy()
			if err := w.prepareAdmission(ready.Setup[i]); err != nil {
				return nil, fmt.Errorf("%s/%s: %w", o.GetKind(), o.GetName(), err)
			}
		}
	}
	return &ready, nil
}

func stripsWebhooks(spec *runspec.Spec) bool {
	return spec.Controller != nil && spec.Controller.StripWebhooks
}

func (w *webhookInstaller) prepareAdmission(configuration *unstructured.Unstructured) error {
	for _, config := range webhooks.ClientConfigs(configuration) {
		if served, err := w.serve(config); err != nil {
			return err
		} else if served {
			config["caBundle"] = base64.StdEncoding.EncodeToString(authority.Real().Bundle())
		}
	}
	return nil
}

// serve reports whether the controller is to answer a webhook.
func (w *webhookInstaller) serve(config webhooks.ClientConfig) (bool, error) {
	callee := config.Callee()
	if callee.Name() == "" || callee.Service != "" && w.podsAnswer { // The API server says what is missing.
		return false, nil
	}
	if callee.Service != "" && !slices.Contains(w.servicePorts[callee], config.Port()) {
		w.servicePorts[callee] = append(w.servicePorts[callee], config.Port())
	}
	return true, w.servers.Check(callee)
}

// createServices makes those that the set-up lacks, or has moved from "default" to the run's namespace.
// The API server calls no Service that it cannot find.
func (w *webhookInstaller) createServices(ctx context.Context, c *connection, setup []*unstructured.Unstructured) error {
	core := c.clients.Typed(trace.ActorScenario).CoreV1()
	for callee, ports := range w.servicePorts {
		if slices.ContainsFunc(setup, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == "Service" && livesElsewhere(o) && o.GetNamespace() == callee.Namespace && o.GetName() == callee.Service
		}) {
			continue
		}
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: callee.Service}}
		for _, port := range ports {
			service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{Name: "https-" + strconv.Itoa(port), Port: int32(port)})
		}
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: callee.Namespace}}
		_, err := core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
		if client.IgnoreAlreadyExists(err) == nil {
			_, err = core.Services(callee.Namespace).Create(ctx, service, metav1.CreateOptions{})
		}
		if client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating %s for its webhooks: %w", callee, err)
		}
	}
	return nil
}
