package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/admission"

	"github.com/podsim/podsim/internal/cluster/apiserver/intercept"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

// mutate returns the object as the built-in plugins and the mutating webhooks leave it. On creation, old is nil.
func (s *Server) mutate(r *request, obj, old kinds.Object) (kinds.Object, error) {
	if err := s.admit(r, obj, old); err != nil {
		return nil, err
	}
	obj, err := s.callMutating(r, obj, old, func(changed runtime.Object) error { return s.admit(r, changed.(kinds.Object), old) })
	if err == nil {
		dropRepeatedOwners(obj)
	}
	return obj, err
}

// dropRepeatedOwners forgives a client or a webhook that adds an owner without looking whether it is there.
func dropRepeatedOwners(obj kinds.Object) {
	owners := obj.GetOwnerReferences()
	if len(owners) < 2 {
		return
	}
	var distinct []metav1.OwnerReference
	for _, owner := range owners {
		if !slices.ContainsFunc(distinct, func(o metav1.OwnerReference) bool { return reflect.DeepEqual(o, owner) }) {
			distinct = append(distinct, owner)
		}
	}
	if len(distinct) < len(owners) {
		obj.SetOwnerReferences(distinct)
	}
}

func (s *Server) callMutating(r *request, obj, old kinds.Object, builtin func(runtime.Object) error) (kinds.Object, error) {
	if !intercept.Configured(&s.store) {
		return obj, nil
	}
	write := s.write(r, obj, old)
	if err := write.Mutate(builtin); err != nil || write.Object == obj {
		return obj, refuseVersion(err)
	}
	patched := write.Object.(kinds.Object)
	r.unpruned = r.kind.Is(kinds.Custom)
	if err := managedfields.ValidateManagedFields(patched.GetManagedFields()); err != nil {
		patched.SetManagedFields(obj.GetManagedFields())
		r.warn(fmt.Sprintf(".metadata.managedFields was in an invalid state after admission; "+
			"this could be caused by an outdated mutating admission controller; please fix your requests: %v", err))
	}
	if old != nil {
		return patched, r.placeInNamespace(patched) // Validation says that the name is immutable.
	}
	return patched, r.place(patched)
}

// noPlugins stands for the built-in plugins where none has anything to do.
func noPlugins(runtime.Object) error { return nil }

// callValidating puts a write to the policies and the validating webhooks. On creation, old is nil.
func (s *Server) callValidating(r *request, obj, old kinds.Object) error {
	if !intercept.Configured(&s.store) {
		return nil
	}
	return refuseVersion(s.write(r, obj, old).Validate())
}

func (s *Server) write(r *request, obj, old kinds.Object) *intercept.Request {
	dryRun, manager := r.query["dryRun"], r.query.Get("fieldManager")
	if old != nil {
		options := &metav1.UpdateOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: r.fieldValidation}
		options.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("UpdateOptions"))
		return s.intercepted(r, admission.Update, r.name, obj, old, options)
	}
	options := &metav1.CreateOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: r.fieldValidation}
	options.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("CreateOptions"))
	return s.intercepted(r, admission.Create, cmp.Or(r.name, r.givenName, obj.GetName()), obj, nil, options)
}

func (s *Server) intercepted(r *request, operation admission.Operation, name string, obj, old, options runtime.Object) *intercept.Request {
	namespace := r.namespace
	if r.kind == kinds.Namespace {
		namespace = cmp.Or(r.name, r.givenName)
	}
	return &intercept.Request{
		Host: s.host(r), Kind: r.kind, Subresource: r.subresource, Namespace: namespace, Name: name,
		Operation: operation, Object: obj, Old: old, Options: options, DryRun: r.dryRun, User: r.user(),
	}
}

// admitCommand puts to webhooks and policies an object that is created and never stored, such as an eviction.
func (s *Server) admitCommand(r *request, obj kinds.Object) (kinds.Object, error) {
	obj, err := s.callMutating(r, obj, nil, noPlugins)
	if err != nil {
		return nil, err
	}
	return obj, s.callValidating(r, obj, nil)
}

// admitConnection puts an exec, an attach or a port-forward to webhooks and policies. It takes the request's options, such
// as *corev1.PodExecOptions, and returns them as the webhooks leave them. The caller holds the lock, which is let go meanwhile.
func (s *Server) admitConnection(r *request, options runtime.Object) (runtime.Object, error) {
	if !intercept.Configured(&s.store) {
		return options, nil
	}
	kind, _ := r.kind.Subresource(r.subresource)
	options.GetObjectKind().SetGroupVersionKind(kind)
	connection := s.intercepted(r, admission.Connect, r.name, options, nil, nil)
	if err := connection.Mutate(noPlugins); err != nil {
		return nil, err
	}
	return connection.Object, connection.Validate()
}

// admitDeletion puts a deletion to webhooks and policies. Within a collection's, they are not told the name.
func (s *Server) admitDeletion(r *request, live kinds.Object, options *metav1.DeleteOptions) error {
	if r.verb != "delete" && r.verb != "deletecollection" || !intercept.Configured(&s.store) {
		return nil // Neither an eviction nor the end of a CRD counts as a deletion.
	}
	options = options.DeepCopy()
	options.SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind("DeleteOptions"))
	if r.kind == kinds.Namespace || r.kind == kinds.Definition { // A real server pins these two to the object that it read.
		options.Preconditions = cmp.Or(options.Preconditions, &metav1.Preconditions{})
		options.Preconditions.UID = new(live.GetUID())
	}
	deletion := s.intercepted(r, admission.Delete, r.sent().name, nil, live, options)
	if err := deletion.Mutate(noPlugins); err != nil {
		return refuseVersion(err)
	}
	return refuseVersion(deletion.Validate())
}

func refuseVersion(err error) error {
	if lacking, ok := errors.AsType[*intercept.VersionError](err); ok {
		return refuse(lacking.Kind.Refused + ", which a webhook or a policy asks for")
	}
	return err
}
