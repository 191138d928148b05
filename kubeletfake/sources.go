package kubeletfake

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

func (k *Kubelet) readSources(ctx context.Context, namespace string, sources []machine.Source, into machine.Contents) error {
	for _, source := range sources {
		content, err := k.readSource(ctx, namespace, source)
		if err == nil {
			into[source] = content
		} else if !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (k *Kubelet) readSource(ctx context.Context, namespace string, source machine.Source) (machine.Content, error) {
	core := k.client.CoreV1()
	switch source.Kind {
	case machine.Secret:
		s, err := core.Secrets(namespace).Get(ctx, source.Name, metav1.GetOptions{})
		if err != nil {
			return machine.Content{}, err
		}
		return machine.Content{Keys: slices.AppendSeq(slices.Collect(maps.Keys(s.Data)), maps.Keys(s.StringData))}, nil
	case machine.Claim:
		c, err := core.PersistentVolumeClaims(namespace).Get(ctx, source.Name, metav1.GetOptions{})
		if err != nil {
			return machine.Content{}, err
		}
		return machine.Content{
			// Bind stands in for the scheduler, whose work it also is to have claims bound.
			Bound:    k.options.Bind || c.Status.Phase == corev1.ClaimBound && c.Spec.VolumeName != "",
			Deleting: c.DeletionTimestamp != nil, Block: ptr.Deref(c.Spec.VolumeMode, "") == corev1.PersistentVolumeBlock,
		}, nil
	default:
		c, err := core.ConfigMaps(namespace).Get(ctx, source.Name, metav1.GetOptions{})
		if err != nil {
			return machine.Content{}, err
		}
		return machine.Content{Keys: slices.AppendSeq(slices.Collect(maps.Keys(c.Data)), maps.Keys(c.BinaryData))}, nil
	}
}
