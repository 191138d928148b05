package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// admit does what kube-apiserver's default mutating plugins do. It runs before the mutating webhooks, and again if
// one of them changes the object. On creation, old is nil.
func (s *Server) admit(r *request, obj, old kinds.Object) error {
	if old == nil {
		if err := s.admitCreation(r, obj); err != nil {
			return err
		}
	}
	s.defaultResources(r, obj, old)
	if pod, ok := obj.(*corev1.Pod); ok && r.subresource == "" {
		before, _ := old.(*corev1.Pod)
		if err := s.admitPod(pod, before); err != nil {
			return r.forbidden(obj, err)
		}
	}
	return nil
}

// approve does what the default validating plugins do, to an object that is otherwise valid. On creation, old is nil.
func (s *Server) approve(r *request, obj, old kinds.Object) (err error) {
	if r.subresource == "resize" {
		return s.admitResize(r, obj.(*corev1.Pod), old.(*corev1.Pod))
	}
	if pod, ok := obj.(*corev1.Pod); ok && old == nil {
		err = s.admitPodSecurity(pod)
	}
	if before, ok := old.(*corev1.PersistentVolumeClaim); ok {
		err = s.admitExpansion(obj.(*corev1.PersistentVolumeClaim), before)
	}
	if err != nil {
		return r.forbidden(obj, err)
	}
	return nil
}

func (r *request) forbidden(obj kinds.Object, cause error) *apierrors.StatusError {
	return apierrors.NewForbidden(r.kind.GroupResource(), cmp.Or(obj.GetName(), obj.GetGenerateName(), "Unknown"), cause)
}

func (s *Server) admitCreation(r *request, obj kinds.Object) error {
	if r.kind.Is(kinds.Custom) {
		if crd := s.store.Get(kinds.Definition, "", r.kind.GroupResource().String()); crd != nil &&
			crd.Object.GetDeletionTimestamp() != nil {
			return statusError(http.StatusForbidden, metav1.StatusReasonForbidden,
				"create not allowed while custom resource definition is terminating")
		}
	}
	if err := s.checkNamespaceOpen(r, obj); err != nil {
		return err
	}
	switch o := obj.(type) {
	case *corev1.Pod:
		s.copyTopology(&o.ObjectMeta, o.Spec.NodeName)
	case *corev1.Node:
		taint := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
		if !slices.ContainsFunc(o.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }) {
			o.Spec.Taints = append(o.Spec.Taints, taint)
		}
	case *corev1.PersistentVolume:
		addFinalizer(o, "kubernetes.io/pv-protection")
	case *storagev1.VolumeAttributesClass:
		addFinalizer(o, "kubernetes.io/vac-protection")
	case *corev1.PersistentVolumeClaim:
		addFinalizer(o, "kubernetes.io/pvc-protection")
		if o.Spec.StorageClassName == nil && !metav1.HasAnnotation(o.ObjectMeta, corev1.BetaStorageClassAnnotation) {
			o.Spec.StorageClassName = s.defaultClass(kinds.StorageClass, "storageclass.kubernetes.io/is-default-class")
		}
	case *networkingv1.Ingress:
		if o.Spec.IngressClassName == nil && !metav1.HasAnnotation(o.ObjectMeta, "kubernetes.io/ingress.class") {
			o.Spec.IngressClassName = s.defaultClass(kinds.IngressClass, networkingv1.AnnotationIsDefaultIngressClass)
		}
	}
	return nil
}

func (s *Server) checkNamespaceOpen(r *request, obj kinds.Object) error {
	if r.namespace == "" {
		return nil
	}
	namespace := s.store.Get(kinds.Namespace, "", r.namespace)
	if namespace == nil {
		return apierrors.NewNotFound(kinds.Namespace.GroupResource(), r.namespace)
	}
	if namespace.Object.GetDeletionTimestamp() == nil {
		return nil
	}
	err := r.forbidden(obj, fmt.Errorf("unable to create new content in namespace %s because it is being terminated", r.namespace))
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{
		Type: corev1.NamespaceTerminatingCause, Message: fmt.Sprintf("namespace %s is being terminated", r.namespace),
		Field: "metadata.namespace",
	}}
	return err
}

// admitExpansion lets a claim grow if its class can.
func (s *Server) admitExpansion(claim, old *corev1.PersistentVolumeClaim) error {
	if claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	class := s.store.Get(kinds.StorageClass, "", ptr.Deref(old.Spec.StorageClassName, ""))
	if class == nil || !ptr.Deref(class.Object.(*storagev1.StorageClass).AllowVolumeExpansion, false) {
		return errors.New("only dynamically provisioned pvc can be resized " +
			"and the storageclass that provisions the pvc must support resize")
	}
	return nil
}

func addFinalizer(obj kinds.Object, finalizer string) {
	if !slices.Contains(obj.GetFinalizers(), finalizer) {
		obj.SetFinalizers(append(obj.GetFinalizers(), finalizer))
	}
}

// defaultClass names the newest class that is annotated as the default, if there is one.
func (s *Server) defaultClass(kind *kinds.Kind, annotation string) *string {
	var newest kinds.Object
	for _, v := range s.store.List(kind, "") {
		class := v.Object
		if class.GetAnnotations()[annotation] == "true" &&
			(newest == nil || class.GetCreationTimestamp().After(newest.GetCreationTimestamp().Time)) {
			newest = class
		}
	}
	if newest == nil {
		return nil
	}
	return new(newest.GetName())
}

func (r *request) checkDeletable() error {
	if r.kind == kinds.Namespace &&
		slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, r.name) {
		return apierrors.NewForbidden(r.kind.GroupResource(), r.name, errors.New("this namespace may not be deleted"))
	}
	return nil
}
