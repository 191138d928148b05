package outside

import (
	"encoding/json"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/podsim/podsim/sim/trace"
)

// No custom resource can have this kind, since its group would need a dot.
var kind = schema.GroupVersionKind{Group: "podsim", Version: "v1", Kind: "OutsideState"}

const valueField = "value"

// newObject returns a state as the trace shows it. It has no namespace and no owner, so it is nobody's leftover.
func newObject(name string, version int, encoded []byte) (*trace.Object, error) {
	var value any
	if err := utiljson.Unmarshal(encoded, &value); err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: map[string]any{valueField: value}}
	object.SetGroupVersionKind(kind)
	object.SetName(name)
	object.SetUID(types.UID("outside-" + name))
	object.SetResourceVersion(strconv.Itoa(version))
	return trace.NewObject(object), nil
}

// Is reports whether an object of a trace is an outside state.
func Is(o *trace.Object) bool { return o.GroupKind() == kind.GroupKind() }

// Values returns each state that has been changed, by its name, as decoded JSON.
func Values(world *trace.World) map[string]any {
	values := map[string]any{}
	for _, o := range world.List(kind.GroupKind()) {
		values[o.Meta().Name] = o.Fields()[valueField]
	}
	return values
}

// Recorded returns a state as JSON, or nil if it has not been changed.
func Recorded(world *trace.World, name string) ([]byte, error) {
	o := world.Get(kind.GroupKind(), types.NamespacedName{Name: name})
	if o == nil {
		return nil, nil
	}
	return json.Marshal(o.Fields()[valueField])
}
