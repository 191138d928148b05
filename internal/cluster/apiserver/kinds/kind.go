package kinds

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/release"
)

// Object is a typed built-in object or an unstructured custom one.
type Object interface {
	runtime.Object
	metav1.Object
}

// Trait is a way in which kinds differ.
type Trait uint16

const (
	// Namespaced objects live in a namespace.
	Namespaced Trait = 1 << iota
	// Custom kinds come from a CRD. They are unstructured, and have no protobuf form.
	Custom
	// Generation counts the changes to the desired state.
	Generation
	// CreatedByUpdate lets a PUT create the object.
	CreatedByUpdate
	// NeedsVersion refuses an update that names no resource version.
	NeedsVersion
	// ReturnsDeleted answers a deletion with the object, not with a Status.
	ReturnsDeleted
	// OrphansByDefault keeps dependents when a deletion names no propagation policy.
	OrphansByDefault
	// Uncollected kinds ignore propagation policies.
	Uncollected
	// CreateOnly kinds are questions or commands, and are never stored.
	CreateOnly
	// KeepsInitialStatus leaves the status that an object is created with to its kind's own rules.
	KeepsInitialStatus
)

// Rules are what a kind does to its objects. Only the first argument is ever changed.
type Rules interface {
	// New returns an empty object.
	New() Object
	// Default fills in what was left out.
	Default(obj Object)
	// Convert returns a copy, in this version, of a stored object that needs no webhook for that.
	Convert(obj Object) Object
	// PrepareCreate resets what a client may not choose.
	PrepareCreate(obj Object)
	// PrepareUpdate takes from old what a write to the subresource may not change.
	PrepareUpdate(obj, old Object, subresource string)
	// Validate judges an object about to be stored. On creation, old is nil.
	Validate(obj, old Object, subresource string, on release.Release) field.ErrorList
	// Field returns the value of a selectable field, other than the name and the namespace.
	Field(obj Object, name string) (value string, selectable bool)
	// Types returns the schema that field management needs.
	Types() (managedfields.TypeConverter, error)
}

// Kind is one version of one resource.
type Kind struct {
	schema.GroupVersionKind
	Rules

	Resource     string
	Singular     string
	ListKind     string
	ShortNames   []string
	Categories   []string
	Subresources []string
	Traits       Trait
	// Storage is the version in which objects are kept; often the kind itself.
	Storage *Kind
	// Conversion is the webhook that converts between the versions of a CRD, if there is one.
	Conversion *apiextensionsv1.WebhookConversion
	// Scale says where the scale subresource finds its fields.
	Scale ScalePaths
	// Refused names the missing feature, for a kind that discovery lists and the server can't serve.
	Refused string
}

// ScalePaths locate the fields of a scale subresource within its object.
type ScalePaths struct {
	Spec, Status, Selector []string
}

// Is reports whether the kind has the trait.
func (k *Kind) Is(t Trait) bool { return k.Traits&t != 0 }

// Has reports whether the kind has the subresource.
func (k *Kind) Has(subresource string) bool { return slices.Contains(k.Subresources, subresource) }

// CallsWebhookFor reports whether it takes a conversion webhook to show the object in this version.
func (k *Kind) CallsWebhookFor(obj Object) bool {
	return k.Conversion != nil && obj.GetObjectKind().GroupVersionKind().Version != k.Version
}

// GroupResource names the resource in any version.
func (k *Kind) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: k.Group, Resource: k.Resource}
}

// Copy returns a deep copy that may be changed.
func Copy[T Object](obj T) T { return obj.DeepCopyObject().(T) }
