package kubeletfake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

const (
	// component is the kubelet's name as a field manager and as a source of Events.
	component = "kubelet"
	// conflictTries is how often a write is tried at once, before it is left for later.
	conflictTries = 3
)

// serve makes the API calls that a pod's machine asks for.
func (k *Kubelet) serve(ctx context.Context, p *pod) error {
	var err error
	for range conflictTries {
		if err = k.serveOnce(ctx, p); !apierrors.IsConflict(err) && !apierrors.IsInvalid(err) && !apierrors.IsNotFound(err) {
			break
		}
		if readErr := k.reread(ctx, p); readErr != nil || p.gone {
			return readErr
		}
	}
	return err
}

func (k *Kubelet) serveOnce(ctx context.Context, p *pod) error {
	r, api := p.machine.Requests(), p.api
	switch {
	case r.Status != nil:
		return k.writeStatus(ctx, p, r.Status)
	case r.Delete:
		options := metav1.DeleteOptions{GracePeriodSeconds: ptr.To[int64](0), Preconditions: &metav1.Preconditions{UID: &api.UID}}
		err := k.unlocked(func() error { return k.client.CoreV1().Pods(api.Namespace).Delete(ctx, api.Name, options) })
		if err == nil {
			p.machine.Deleted()
		}
		return err
	case r.Sources != nil:
		contents := machine.Contents{}
		err := k.unlocked(func() error { return k.readSources(ctx, api.Namespace, r.Sources, contents) })
		if err == nil {
			p.machine.Found(time.Now(), contents)
		}
		return err
	default:
		return nil
	}
}

func (k *Kubelet) reread(ctx context.Context, p *pod) error {
	known := p.api
	var fresh *corev1.Pod
	err := k.unlocked(func() (err error) {
		fresh, err = k.client.CoreV1().Pods(known.Namespace).Get(ctx, known.Name, metav1.GetOptions{})
		return err
	})
	switch {
	case apierrors.IsNotFound(err) || err == nil && fresh.UID != known.UID:
		k.remove(p)
	case err != nil:
		return err
	default:
		k.update(p, fresh)
	}
	return nil
}

// jsonPatchOp is one operation of a JSON patch.
type jsonPatchOp[T any] struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value T      `json:"value"`
}

// patchPod sets one field. It is for a server that keeps no versions, as a fake clientset does not:
// there an update would silently undo whatever someone else wrote meanwhile.
func patchPod[T any](ctx context.Context, k *Kubelet, api *corev1.Pod, path string, value T, subresource ...string) (*corev1.Pod, error) {
	patch, err := json.Marshal([]jsonPatchOp[T]{{"add", path, value}})
	if err != nil {
		return nil, err
	}
	options := metav1.PatchOptions{FieldManager: component}
	return k.client.CoreV1().Pods(api.Namespace).Patch(ctx, api.Name, types.JSONPatchType, patch, options, subresource...)
}

func (k *Kubelet) writeStatus(ctx context.Context, p *pod, status *corev1.PodStatus) error {
	known := p.api
	var stored *corev1.Pod
	err := k.unlocked(func() (err error) {
		if known.ResourceVersion == "" {
			stored, err = patchPod(ctx, k, known, "/status", status, "status")
			return err
		}
		updated := *known
		updated.Status, updated.ManagedFields = *status, nil
		stored, err = k.client.CoreV1().Pods(known.Namespace).UpdateStatus(ctx, &updated, metav1.UpdateOptions{FieldManager: component})
		return err
	})
	if err != nil {
		return err
	}
	p.machine.Stored(&stored.Status)
	if stored.ResourceVersion != "" || p.api == known {
		k.update(p, stored)
	}
	return nil
}

func (k *Kubelet) bind(ctx context.Context, p *pod) error {
	api, name := p.api, k.options.Nodes[k.bound%len(k.options.Nodes)]
	k.bound++
	err := k.unlocked(func() error {
		if api.ResourceVersion == "" {
			_, err := patchPod(ctx, k, api, "/spec/nodeName", name)
			return err
		}
		return k.client.CoreV1().Pods(api.Namespace).Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Namespace: api.Namespace, Name: api.Name, UID: api.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: name},
		}, metav1.CreateOptions{})
	})
	if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		return err
	}
	return k.reread(ctx, p)
}

// recordEvents tries each Event once. Like a real kubelet's, they are lost if the API refuses them.
func (k *Kubelet) recordEvents(ctx context.Context, p *pod) error {
	events, api := p.machine.TakeEvents(), p.api
	if len(events) == 0 || k.options.NoEvents {
		return nil
	}
	return k.unlocked(func() error {
		var errs []error
		for _, e := range events {
			err := k.recordEvent(ctx, newEvent(api, p.order, e), e.Repeat)
			namespaceEnding := apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
			if !namespaceEnding {
				errs = append(errs, err)
			}
		}
		return errors.Join(errs...)
	})
}

func (k *Kubelet) recordEvent(ctx context.Context, event *corev1.Event, repeat bool) error {
	events := k.client.CoreV1().Events(event.Namespace)
	if repeat {
		patch, err := json.Marshal(struct {
			Count         int32       `json:"count"`
			LastTimestamp metav1.Time `json:"lastTimestamp"`
			Message       string      `json:"message"`
		}{event.Count, event.LastTimestamp, event.Message})
		if err != nil {
			return err
		}
		_, err = events.Patch(ctx, event.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: component})
		if !apierrors.IsNotFound(err) {
			return err
		}
	}
	_, err := events.Create(ctx, event, metav1.CreateOptions{FieldManager: component})
	return err
}

func newEvent(api *corev1.Pod, podOrder int, e machine.Event) *corev1.Event {
	// A real name ends in the time alone, but under a virtual clock many Events share an instant.
	// So the nanoseconds of a millisecond tell pods, and then a pod's Events, apart.
	const pods, eventsPerPod = 1000, 1000
	suffix := fmt.Sprintf(".%x", e.First.UnixNano()+int64(podOrder%pods*eventsPerPod+e.Serial))
	const maxName = 253
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: api.Namespace, Name: api.Name[:min(len(api.Name), maxName-len(suffix))] + suffix},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: api.Namespace, Name: api.Name, UID: api.UID,
			ResourceVersion: api.ResourceVersion, FieldPath: e.FieldPath,
		},
		Type: e.Type, Reason: e.Reason, Message: e.Message, Count: e.Count,
		FirstTimestamp: metav1.NewTime(e.First), LastTimestamp: metav1.NewTime(e.Last),
		Source:              corev1.EventSource{Component: component, Host: api.Spec.NodeName},
		ReportingController: component, ReportingInstance: api.Spec.NodeName,
	}
}
