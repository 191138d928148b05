package apiserver

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/release"
)

// selfActor makes the changes that a real server's built-in controllers would.
const selfActor = "apiserver"

type definition = apiextensionsv1.CustomResourceDefinition

// Schemas are compiled CRDs. Any number of servers may share them, in any synctest bubble.
type Schemas struct {
	catalog     *kinds.Catalog
	definitions []*definition
}

// Compile validates CRDs as a real server would, and compiles their schemas and rules. It is costly.
func Compile(crds []*apiextensionsv1.CustomResourceDefinition) (*Schemas, error) {
	schemas := &Schemas{catalog: kinds.Builtin()}
	for _, crd := range crds {
		if err := schemas.add(crd.DeepCopy()); err != nil {
			return nil, fmt.Errorf("CRD %s: %w", crd.Name, err)
		}
	}
	return schemas, nil
}

func (s *Schemas) add(crd *definition) error {
	crd.SetGroupVersionKind(kinds.Definition.GroupVersionKind)
	crd.Namespace, crd.ManagedFields = "", nil
	kinds.Definition.Default(crd)
	kinds.Definition.PrepareCreate(crd)
	if err := invalid(kinds.Definition.GroupKind(), crd.Name, kinds.Definition.Validate(crd, nil, "", release.Default)); err != nil {
		return err
	}
	versions, err := kinds.Define(crd)
	if err != nil {
		return err
	}
	// Of two definitions of one resource the later wins, as when both are installed in turn.
	s.definitions = append(slices.DeleteFunc(s.definitions, func(d *definition) bool { return d.Name == crd.Name }), crd)
	s.catalog = s.catalog.Replace(kinds.DefinedResource(crd), versions)
	return nil
}

func (s *Server) install(schemas *Schemas) {
	s.catalog.Store(schemas.catalog.ForRelease(s.release))
	for _, shared := range schemas.definitions {
		crd := established(shared)
		s.stamp(crd)
		s.store.Put(kinds.Definition, crd, nil)
	}
}

// established returns a shallow copy of the CRD whose status says that it is served.
func established(from *definition) *definition {
	crd := *from
	crd.Status.AcceptedNames = crd.Spec.Names
	setDefinitionCondition(&crd, apiextensionsv1.NamesAccepted, "NoConflicts", "no conflicts found")
	setDefinitionCondition(&crd, apiextensionsv1.Established, "InitialNamesAccepted", "the initial names have been accepted")
	return &crd
}

func setDefinitionCondition(crd *definition, condition apiextensionsv1.CustomResourceDefinitionConditionType, reason, message string) {
	if apihelpers.FindCRDCondition(crd, condition) == nil {
		crd.Status.Conditions = append(slices.Clip(crd.Status.Conditions), apiextensionsv1.CustomResourceDefinitionCondition{
			Type: condition, Status: apiextensionsv1.ConditionTrue, Reason: reason, Message: message, LastTransitionTime: kinds.Now(),
		})
	}
}

func markDefinitionDeleted(obj kinds.Object) kinds.Object {
	crd := obj.(*definition)
	crd.DeletionTimestamp = new(kinds.Now())
	if !apihelpers.CRDHasFinalizer(crd, apiextensionsv1.CustomResourceCleanupFinalizer) {
		crd.Finalizers = append(crd.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer)
	}
	setDefinitionCondition(crd, apiextensionsv1.Terminating, "InstanceDeletionPending",
		"CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon")
	return crd
}

// definitionChanged makes the served kinds follow a CRD.
func (s *Server) definitionChanged(event store.Event) {
	crd := event.Current.Object.(*definition)
	switch {
	case event.Type == watch.Deleted:
		s.serveVersions(crd, nil)
	case crd.DeletionTimestamp != nil:
		s.deleteInstances(crd)
	case event.Previous == nil || event.Previous.Object.GetGeneration() != crd.Generation:
		versions, err := kinds.Define(crd)
		if err != nil {
			panic(fmt.Sprintf("CRD %s is valid and doesn't compile: %v", crd.Name, err))
		}
		s.serveVersions(crd, versions)
		if ready := established(crd); !event.Current.Same(ready) {
			s.commit(&request{kind: kinds.Definition, actor: selfActor}, ready, event.Current.Writes)
		}
	}
}

func (s *Server) serveVersions(crd *definition, versions []*kinds.Kind) {
	if kind := s.definedKind(crd); kind != nil {
		s.store.EndWatches(kind)
	}
	s.catalog.Store(s.catalog.Load().Replace(kinds.DefinedResource(crd), versions))
}

// definedKind returns any served version of the CRD's resource, or nil.
func (s *Server) definedKind(crd *definition) *kinds.Kind {
	for _, version := range crd.Spec.Versions {
		if kind := s.catalog.Load().Find(kinds.DefinedResource(crd).WithVersion(version.Name)); kind != nil {
			return kind
		}
	}
	return nil
}

func (s *Server) deleteInstances(crd *definition) {
	kind := s.definedKind(crd)
	if kind == nil || s.store.Empty(kind) {
		s.dropCleanupFinalizer(crd.Name)
		return
	}
	cleaner := &request{actor: selfActor}
	for _, v := range s.store.List(kind, "") {
		// In the version in which it is stored, and with no precondition, a removal neither calls a webhook nor fails.
		_, _ = s.remove(cleaner.about(v.Kind, v.Object, ""), v, &metav1.DeleteOptions{})
	}
}

// releaseDefinition lets a deleted CRD go, now that the last of its objects has.
func (s *Server) releaseDefinition(kind *kinds.Kind) {
	s.dropCleanupFinalizer(kind.GroupResource().String())
}

func (s *Server) dropCleanupFinalizer(name string) {
	old := s.store.Get(kinds.Definition, "", name)
	if old == nil || old.Object.GetDeletionTimestamp() == nil ||
		!slices.Contains(old.Object.GetFinalizers(), apiextensionsv1.CustomResourceCleanupFinalizer) {
		return
	}
	crd := *old.Object.(*definition)
	apihelpers.CRDRemoveFinalizer(&crd, apiextensionsv1.CustomResourceCleanupFinalizer)
	if len(crd.Finalizers) == 0 {
		s.changed(selfActor, s.store.Delete(old))
	} else {
		s.commit(&request{kind: kinds.Definition, actor: selfActor}, &crd, old.Writes)
	}
}
