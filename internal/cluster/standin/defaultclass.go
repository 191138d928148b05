package standin

import (
	"cmp"
	"context"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/upkeep"
)

// DefaultClass names the stand-in that gives a cluster kind's default StorageClass.
const DefaultClass = "default-storage-class"

const (
	defaultClassKey     = "storageclass.kubernetes.io/is-default-class"
	betaDefaultClassKey = "storageclass.beta.kubernetes.io/is-default-class"
)

// newDefaultClass makes the class once. As on kind, nothing brings it back.
func newDefaultClass(c *client) observer {
	c.plane.furnishers = append(c.plane.furnishers, func(ctx context.Context, _ string) error {
		if c.plane.catchUp(); c.defaultClass() != nil {
			return nil
		}
		err := c.keep(c.api().StorageV1().StorageClasses().Create(ctx, &storagev1.StorageClass{
			ObjectMeta:  metav1.ObjectMeta{Name: upkeep.DefaultClass, Annotations: map[string]string{defaultClassKey: "true"}},
			Provisioner: upkeep.DefaultProvisioner, VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
		}, metav1.CreateOptions{}))
		if apierrors.IsAlreadyExists(err) { // Runs share a server.
			return nil
		}
		return err
	})
	return func(change) {}
}

func isDefaultClass(class object) bool {
	annotations := class.GetAnnotations()
	return annotations[defaultClassKey] == "true" || annotations[betaDefaultClassKey] == "true"
}

// defaultClass returns the newest of those that claim to be, or nil.
func (w *world) defaultClass() *storagev1.StorageClass {
	classes := filter(list[*storagev1.StorageClass](w, ""), func(class *storagev1.StorageClass) bool { return isDefaultClass(class) })
	if len(classes) == 0 {
		return nil
	}
	return slices.MinFunc(classes, func(a, b *storagev1.StorageClass) int { return cmp.Or(byAge(b, a), byName(a, b)) })
}

// ReplacesDefaultClass reports whether a manifest is written for a cluster that lacks the [DefaultClass]: it is a default
// class, or takes that one's name, or is a volume for claims that name no class.
func ReplacesDefaultClass(manifest *unstructured.Unstructured) bool {
	switch manifest.GroupVersionKind().GroupKind().String() {
	case "StorageClass." + storagev1.GroupName:
		return isDefaultClass(manifest) || manifest.GetName() == upkeep.DefaultClass
	case "PersistentVolume":
		_, hasClass, _ := unstructured.NestedFieldNoCopy(manifest.Object, "spec", "storageClassName")
		return !hasClass
	}
	return false
}
