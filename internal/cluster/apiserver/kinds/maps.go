package kinds

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

// ToMap returns the object as decoded JSON that may be changed.
func ToMap(obj Object) (map[string]any, error) {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return runtime.DeepCopyJSON(u.Object), nil
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
}

// FromMap makes an object of decoded JSON, which it may keep and change. It drops the fields that
// the kind doesn't have, and says which they were.
func (k *Kind) FromMap(fields map[string]any) (obj Object, dropped []error, err error) {
	if rules, ok := k.Rules.(*customRules); ok {
		dropped, err = rules.prune(fields)
		return &unstructured.Unstructured{Object: fields}, dropped, err
	}
	// Going through text visits the fields that are set. The unstructured converter visits them all.
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, nil, err
	}
	return k.FromJSON(data)
}

// FromJSON is FromMap for text, and also reports repeated fields.
func (k *Kind) FromJSON(data []byte) (obj Object, dropped []error, err error) {
	if !k.Is(Custom) {
		obj = k.New()
		if dropped, err = wire.DecodeJSON(data, obj); err != nil {
			return nil, nil, err
		}
		return obj, dropped, wire.Normalize(obj)
	}
	var fields map[string]any
	repeated, err := wire.DecodeJSON(data, &fields)
	if err != nil {
		return nil, nil, err
	}
	if name, _ := fields["kind"].(string); name == "" {
		return nil, nil, runtime.NewMissingKindErr(string(data))
	}
	obj, dropped, err = k.FromMap(fields)
	return obj, append(repeated, dropped...), err
}

// Parts are the top-level fields of an object that a patch touches. Converting only those saves
// most of the cost of patching a pod's status or metadata.
type Parts struct {
	kind *Kind
	// indexes is nil for the whole object.
	indexes map[string][]int
}

// PartsFor returns the parts that a merge or strategic patch needs.
func (k *Kind) PartsFor(patch map[string]any) Parts {
	rules, typed := k.Rules.(*typedRules)
	if !typed {
		return Parts{kind: k}
	}
	indexes := make(map[string][]int, len(patch))
	for name := range patch {
		switch name {
		case "metadata":
			indexes[name] = rules.metadata
		case "spec":
			indexes[name] = rules.spec
		case "status":
			indexes[name] = rules.status
		}
		if indexes[name] == nil {
			return Parts{kind: k}
		}
	}
	return Parts{k, indexes}
}

// Read returns the parts as decoded JSON that may be changed.
func (p Parts) Read(obj Object) (fields map[string]any, err error) {
	if p.indexes == nil {
		return ToMap(obj)
	}
	fields = make(map[string]any, len(p.indexes))
	for name, index := range p.indexes {
		if fields[name], err = runtime.DefaultUnstructuredConverter.ToUnstructured(part(obj, index...).Addr().Interface()); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// Replace returns a copy of the object that has its parts from fields, as FromMap would make them.
func (p Parts) Replace(obj Object, fields map[string]any) (replaced Object, dropped []error, err error) {
	patched, dropped, err := p.kind.FromMap(fields)
	if err != nil || p.indexes == nil {
		return patched, dropped, err
	}
	replaced = Copy(obj)
	for _, index := range p.indexes {
		part(replaced, index...).Set(part(patched, index...))
	}
	return replaced, dropped, nil
}
