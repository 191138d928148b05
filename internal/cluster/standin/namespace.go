package standin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// namespaceGrace is how long the real controller leaves a deleted namespace alone.
const namespaceGrace = 5 * time.Second

// namespaces empties a deleted namespace, and then lets it go.
type namespaces struct {
	*client
	deleted *queue
}

func newNamespaces(c *client) observer {
	n := &namespaces{client: c}
	n.deleted = c.queue(n.sync)
	return func(c change) {
		name := c.GetNamespace()
		if _, ok := c.object.(*corev1.Namespace); ok {
			name = c.GetName()
		}
		if ns := get[*corev1.Namespace](n.world, "", name); ns != nil && ns.DeletionTimestamp != nil {
			n.deleted.now(keyOf(ns))
		}
	}
}

func (n *namespaces) sync(ctx context.Context, k key) error {
	ns := get[*corev1.Namespace](n.world, "", k.Name)
	if ns == nil || ns.DeletionTimestamp == nil || !slices.Contains(ns.Spec.Finalizers, corev1.FinalizerKubernetes) ||
		n.deleted.notBefore(k, ns.DeletionTimestamp.Add(namespaceGrace)) {
		return nil
	}
	// Pods go first, so that none outlives what protects or configures it.
	content := sorted[object](n.byName[scope{kindOf(&corev1.Pod{}).GroupKind(), ns.Name}])
	if len(content) == 0 {
		content = sorted[object](n.byNamespace[ns.Name])
	}
	untouched := filter(content, func(o object) bool { return !n.terminating(o) })
	for _, o := range untouched {
		if err := n.delete(ctx, o, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}); err != nil {
			return err
		}
	}
	if len(untouched) > 0 {
		return nil
	}
	if err := n.reportRemains(ctx, ns, content); err != nil || len(content) > 0 {
		return err
	}
	ns = get[*corev1.Namespace](n.world, "", k.Name).DeepCopy()
	ns.Spec.Finalizers = filter(ns.Spec.Finalizers, func(f corev1.FinalizerName) bool { return f != corev1.FinalizerKubernetes })
	return n.keep(n.api().CoreV1().Namespaces().Finalize(ctx, ns, metav1.UpdateOptions{}))
}

// reportRemains says in the namespace's conditions what is holding it up.
func (n *namespaces) reportRemains(ctx context.Context, ns *corev1.Namespace, content []object) error {
	resources, finalizers := tally{}, tally{}
	for _, o := range content {
		kind := n.kindOfStored(o)
		mapping, err := n.plane.clients.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return err
		}
		resources.add(mapping.Resource.Resource + "." + kind.Group)
		finalizers.add(o.GetFinalizers()...)
	}
	left := corev1.NamespaceCondition{
		Type: corev1.NamespaceContentRemaining, Status: corev1.ConditionFalse, Reason: "ContentRemoved",
		Message: "All content successfully removed",
	}
	if len(resources) > 0 {
		left.Status, left.Reason = corev1.ConditionTrue, "SomeResourcesRemain"
		left.Message = "Some resources are remaining: " + resources.instances("has")
	}
	held := corev1.NamespaceCondition{
		Type: corev1.NamespaceFinalizersRemaining, Status: corev1.ConditionFalse, Reason: "ContentHasNoFinalizers",
		Message: "All content-preserving finalizers finished",
	}
	if len(finalizers) > 0 {
		held.Status, held.Reason = corev1.ConditionTrue, "SomeFinalizersRemain"
		held.Message = "Some content in the namespace has finalizers remaining: " + finalizers.instances("in")
	}
	conditions := []corev1.NamespaceCondition{left, held}
	if slices.EqualFunc(conditions, ns.Status.Conditions, func(a, b corev1.NamespaceCondition) bool { return a.Message == b.Message }) {
		return nil
	}
	conditions[0].LastTransitionTime, conditions[1].LastTransitionTime = metav1.Now(), metav1.Now()
	ns = ns.DeepCopy()
	ns.Status.Conditions = conditions
	return n.keep(n.api().CoreV1().Namespaces().UpdateStatus(ctx, ns, metav1.UpdateOptions{}))
}

func (t tally) instances(link string) string {
	var parts []string
	for name, n := range t {
		parts = append(parts, fmt.Sprintf("%s %s %d resource instances", name, link, n))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

// newServiceAccounts keeps a ServiceAccount named default in every namespace.
func newServiceAccounts(c *client) observer {
	const name = "default"
	missing := c.queue(func(ctx context.Context, k key) error {
		ns := get[*corev1.Namespace](c.world, "", k.Name)
		if ns == nil || ns.DeletionTimestamp != nil || get[*corev1.ServiceAccount](c.world, ns.Name, name) != nil {
			return nil
		}
		account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}}
		err := c.keep(c.api().CoreV1().ServiceAccounts(ns.Name).Create(ctx, account, metav1.CreateOptions{}))
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
	return func(c change) {
		switch c.object.(type) {
		case *corev1.Namespace:
			missing.now(keyOf(c))
		case *corev1.ServiceAccount:
			if c.gone && c.GetName() == name {
				missing.now(key{Name: c.GetNamespace()})
			}
		}
	}
}
