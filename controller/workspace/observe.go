package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/podsim/podsim/controller/internal/kube"
)

// observation is everything that one pass knows.
type observation struct {
	now       time.Time
	workspace *Workspace // nil if it is gone
	// pod is the recorded pod or, while there is none, the one that waits to be recorded.
	pod *corev1.Pod
	// extras claim to belong to the workspace too, and were not made by the controller.
	extras []*corev1.Pod
	// leftovers were rejected, or have outlived their workspace.
	leftovers []*corev1.Pod
	// nodeName is where the pod is or was; node is nil if there is no such node.
	nodeName       string
	node           *corev1.Node
	maintenanceEnd time.Time
}

// observe reads a workspace and its surroundings from the cache or from the API server.
func (r *Reconciler) observe(ctx context.Context, from client.Reader, key client.ObjectKey) (observation, error) {
	var seen observation
	var err error
	if seen.workspace, err = kube.Find[Workspace](ctx, from, key); err != nil {
		return seen, fmt.Errorf("read the workspace: %w", err)
	}
	if err := r.observePods(ctx, from, key, &seen); err != nil {
		return seen, fmt.Errorf("read the workspace's pods: %w", err)
	}
	if w := seen.workspace; w != nil && w.Status.Phase != Stopped {
		if err := observeNode(ctx, from, &seen); err != nil {
			return seen, fmt.Errorf("read the workspace's node: %w", err)
		}
		if seen.maintenanceEnd, err = r.maintenanceEnd(ctx, from, w); err != nil {
			return seen, fmt.Errorf("read the maintenance mode: %w", err)
		}
	}
	seen.now = time.Now()
	return seen, nil
}

// observePods reads the pod of the derived name, and any other that the cache links to the workspace.
func (r *Reconciler) observePods(ctx context.Context, from client.Reader, key client.ObjectKey, seen *observation) error {
	var cached corev1.PodList
	if err := r.client.List(ctx, &cached, client.InNamespace(key.Namespace), client.MatchingFields{byWorkspace: key.Name}); err != nil {
		return err
	}
	names := []string{podName(key.Name)}
	for i := range cached.Items {
		names = append(names, cached.Items[i].Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		pod, err := kube.Find[corev1.Pod](ctx, from, client.ObjectKey{Namespace: key.Namespace, Name: name})
		if err != nil {
			return err
		}
		if pod != nil {
			seen.addPod(key.Name, pod)
		}
	}
	return nil
}

func (o *observation) addPod(workspace string, pod *corev1.Pod) {
	w, owner := o.workspace, ownerOf(pod)
	ours := pod.Name == podName(workspace) && pod.Annotations[startAnnotation] != ""
	switch {
	case w != nil && w.Status.Runtime.PodUID == pod.UID:
		o.pod = pod
	case !ours && workspaceOf(pod) != workspace:
		// Somebody else's pod has the name.
	case w == nil || owner != nil && owner.UID != w.UID:
		if controllerutil.ContainsFinalizer(pod, Finalizer) || ours {
			o.leftovers = append(o.leftovers, pod)
		}
	case !ours:
		o.extras = append(o.extras, pod)
	case owner != nil && w.Status.Runtime.PodUID == "" && !w.stopping() && pod.Annotations[startAnnotation] == nextStart(w):
		o.pod = pod
	default:
		o.leftovers = append(o.leftovers, pod)
	}
}

func observeNode(ctx context.Context, from client.Reader, seen *observation) (err error) {
	seen.nodeName = seen.workspace.Status.Runtime.NodeName
	if seen.pod != nil {
		seen.nodeName = cmp.Or(seen.pod.Spec.NodeName, seen.nodeName)
	}
	if seen.nodeName != "" {
		seen.node, err = kube.Find[corev1.Node](ctx, from, client.ObjectKey{Name: seen.nodeName})
	}
	return err
}

// maintenanceEnd returns the zero time if there is no maintenance. A mistyped time counts as none,
// since failing on it would stall every workspace.
func (r *Reconciler) maintenanceEnd(ctx context.Context, from client.Reader, w *Workspace) (time.Time, error) {
	key := client.ObjectKey{Namespace: cmp.Or(r.Config.MaintenanceNamespace, w.Namespace), Name: r.Config.MaintenanceConfigMap}
	cm, err := kube.Find[corev1.ConfigMap](ctx, from, key)
	if cm == nil || cm.Data[MaintenanceEndKey] == "" {
		return time.Time{}, err
	}
	end, err := time.Parse(time.RFC3339, cm.Data[MaintenanceEndKey])
	if err != nil {
		log.FromContext(ctx).Error(err, "Ignoring the maintenance mode", "configMap", key)
	}
	return end, nil
}
