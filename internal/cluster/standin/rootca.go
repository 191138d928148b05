package standin

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/upkeep"
)

// RootCA names the stand-in that puts a ConfigMap in every namespace.
const RootCA = "root-ca"

const (
	descriptionKey    = "kubernetes.io/description"
	rootCADescription = "Contains a CA bundle that can be used to verify the kube-apiserver when using internal endpoints such as the " +
		"internal service IP or kubernetes.default.svc. No other usage is guaranteed across distributions of Kubernetes clusters."
)

// rootCA keeps the API server's certificate authority in a ConfigMap in every namespace.
type rootCA struct {
	*client
	data       map[string]string
	namespaces *queue
}

func newRootCA(c *client) observer {
	r := &rootCA{client: c, data: map[string]string{corev1.ServiceAccountRootCAKey: string(c.plane.clients.RootCA)}}
	r.namespaces = c.queue(func(ctx context.Context, k key) error { return r.publish(ctx, k.Name) })
	c.plane.furnishers = append(c.plane.furnishers, r.publish)
	return r.observe
}

func (r *rootCA) observe(c change) {
	namespace := c.GetNamespace()
	switch c.object.(type) {
	case *corev1.Namespace:
		if namespace = c.GetName(); c.gone {
			return
		}
	case *corev1.ConfigMap:
		if c.GetName() != upkeep.RootCA {
			return
		}
	case *corev1.Pod: // The API server's own namespaces are older than any run, and so are not observed.
		if c.old != nil || get[*corev1.Namespace](r.world, "", namespace) != nil {
			return
		}
	default:
		return
	}
	if !r.upToDate(get[*corev1.ConfigMap](r.world, namespace, upkeep.RootCA)) {
		r.namespaces.now(key{Name: namespace})
	}
}

func (r *rootCA) upToDate(stored *corev1.ConfigMap) bool {
	return stored != nil && maps.Equal(stored.Data, r.data) && stored.Annotations[descriptionKey] != ""
}

func (r *rootCA) publish(ctx context.Context, namespace string) error {
	stored, configMaps := get[*corev1.ConfigMap](r.world, namespace, upkeep.RootCA), r.api().CoreV1().ConfigMaps(namespace)
	if r.upToDate(stored) {
		return nil
	}
	wanted := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: upkeep.RootCA}}
	if stored != nil {
		wanted = stored.DeepCopy()
	}
	wanted.Data = r.data
	metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, descriptionKey, rootCADescription)
	if stored != nil {
		return r.keep(configMaps.Update(ctx, wanted, metav1.UpdateOptions{}))
	}
	if err := r.keep(configMaps.Create(ctx, wanted, metav1.CreateOptions{})); !apierrors.IsAlreadyExists(err) {
		return unlessNamespaceIsGoing(err)
	}
	return nil
}

// unlessNamespaceIsGoing passes over the refusal to create something in a namespace that is being deleted, or has gone.
func unlessNamespaceIsGoing(err error) error {
	if apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return nil
	}
	return err
}
