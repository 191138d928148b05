package podsimtest

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/runspec"
)

// Outside names the state of a fake that stands for something outside the cluster, such as a cloud or a database.
// It holds no state itself, so it can be a package-level variable.
//
// The state begins each run as the zero V, and survives the controller's crashes and restarts. It is kept as JSON,
// so V's fields must be exported. Each change is in the trace, and has Always checks run on every subject.
type Outside[V any] struct {
	// Name tells it from the run's other states. CEL reads it as outside.NAME.
	Name string
}

// Get returns a copy of the state. It fails if env is that of a controller that has been stopped or crashed.
func (o Outside[V]) Get(env Env) (value V, err error) {
	client, err := o.client(env)
	if err != nil {
		return value, err
	}
	encoded, err := client.Get(o.Name)
	if err != nil {
		return value, err
	}
	return o.decode(encoded)
}

// Update changes the state atomically. Nothing changes if change returns an error, which Update
// then returns, or if env is that of a controller that has been stopped or crashed.
//
// change runs again if another update comes first, so it should set only its argument and its caller's results.
func (o Outside[V]) Update(env Env, change func(*V) error) error {
	client, err := o.client(env)
	if err != nil {
		return err
	}
	return client.Update(o.Name, func(encoded []byte) ([]byte, error) {
		value, err := o.decode(encoded)
		if err != nil {
			return nil, err
		}
		before, err := json.Marshal(&value)
		if err != nil {
			return nil, o.wrap(err)
		}
		if err := change(&value); err != nil {
			return nil, err
		}
		after, err := json.Marshal(&value)
		if err != nil || bytes.Equal(before, after) {
			return nil, o.wrap(err)
		}
		return after, nil
	})
}

// At returns the state at the point of the trace that an invariant is judging. It panics if that does not fit V.
func (o Outside[V]) At(s *State) V {
	encoded, err := outside.Recorded(s.World, o.Name)
	if err != nil {
		panic(o.wrap(err))
	}
	value, err := o.decode(encoded)
	if err != nil {
		panic(err)
	}
	return value
}

func (o Outside[V]) client(env Env) (*outside.Client, error) {
	client := runspec.OutsideOf(env)
	switch {
	case o.Name == "":
		return nil, errors.New("an outside state needs a Name")
	case client == nil:
		return nil, o.wrap(errors.New("the Env is not one that podsim gave"))
	}
	return client, o.wrap(checkExported(reflect.TypeFor[V](), map[reflect.Type]bool{}))
}

func (o Outside[V]) decode(encoded []byte) (value V, err error) {
	if encoded != nil {
		err = json.Unmarshal(encoded, &value)
	}
	return value, o.wrap(err)
}

func (o Outside[V]) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the outside state %q: %w", o.Name, err)
}

// checkExported refuses a type with a field that JSON would drop in silence, which would leave invariants nothing to find.
func checkExported(t reflect.Type, seen map[reflect.Type]bool) error {
	pointer := reflect.PointerTo(t)
	if seen[t] || pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return checkExported(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Tag.Get("json") == "-" {
				continue
			}
			if !field.IsExported() && !field.Anonymous {
				return fmt.Errorf("the field %s of %s is not exported, so it would be lost", field.Name, t)
			}
			if err := checkExported(field.Type, seen); err != nil {
				return err
			}
		}
	default:
	}
	return nil
}
