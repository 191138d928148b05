package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// createSetup creates the spec's Namespaces, then those that it needs and lacks, and then its other objects.
// Admission webhooks come last, since the controller is not there yet to answer them.
func (c *Cluster) createSetup(ctx context.Context) error {
	var others, hooks []*unstructured.Unstructured
	for _, manifest := range c.spec.Setup {
		switch {
		case manifest.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("Namespace"):
			if err := c.setUp(ctx, manifest); err != nil {
				return err
			}
			c.namespaces = append(c.namespaces, manifest.GetName())
		case !webhooks.IsConfiguration(manifest):
			others = append(others, manifest)
		case c.spec.Controller == nil || !c.spec.Controller.StripWebhooks:
			hooks = append(hooks, manifest)
		}
	}
	if c.spec.Controller != nil {
		accountNamespace, _, _ := strings.Cut(c.spec.Controller.ServiceAccount, "/")
		if err := c.ensureNamespace(ctx, accountNamespace); err != nil {
			return err
		}
	}
	for _, manifest := range append(others, hooks...) {
		if err := c.setUp(ctx, manifest); upstream.WebhookFailed(err) {
			c.lateSetup = append(c.lateSetup, manifest)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// finishSetup waits until the set-up's webhooks and policies are in force, as the controller has left them.
// Then it creates what had to wait for the controller's conversion webhook.
func (c *Cluster) finishSetup(ctx context.Context) error {
	var awaited []string
	for _, manifest := range c.spec.Setup {
		if kind := manifest.GetKind(); !slices.Contains(awaited, kind) {
			awaited = append(awaited, kind)
			if err := (Controls{c}).AwaitAdmission(ctx, kind); err != nil {
				return err
			}
		}
	}
	for _, manifest := range c.lateSetup {
		if err := c.setUp(ctx, manifest); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) setUp(ctx context.Context, manifest *unstructured.Unstructured) error {
	object := manifest.DeepCopy()
	err := c.keepAccountBound(object)
	if err == nil {
		err = Controls{c}.Place(object)
	}
	if err == nil {
		err = c.ensureNamespace(ctx, object.GetNamespace())
	}
	if err == nil {
		err = c.env.Client.Create(ctx, object)
	}
	// On a live cluster, an earlier run may have made what lies outside this one's namespace.
	if err != nil && (!apierrors.IsAlreadyExists(err) || object.GetNamespace() == c.env.Namespace) {
		return fmt.Errorf("setting up %s/%s: %w", object.GetKind(), object.GetName(), err)
	}
	return nil
}

// ensureNamespace creates a namespace, unless that is there or the name is "".
func (c *Cluster) ensureNamespace(ctx context.Context, name string) error {
	if name == "" || name == metav1.NamespaceDefault || slices.Contains(c.namespaces, name) {
		return nil
	}
	c.namespaces = append(c.namespaces, name)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err := c.parts.Clients.Typed(trace.ActorScenario).CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the namespace %s: %w", name, err)
	}
	return nil
}
