package shape

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var conditionStatus = &Shape{Type: Text, values: []string{"True", "False", "Unknown"}}

// ofTypes holds the shapes made so far. It begins with those that reflection cannot tell.
var ofTypes = struct {
	sync.Mutex
	shapes map[reflect.Type]*Shape
}{shapes: map[reflect.Type]*Shape{
	reflect.TypeFor[[]byte]():                 {Type: Text},
	reflect.TypeFor[metav1.Time]():            {Type: Text},
	reflect.TypeFor[metav1.ConditionStatus](): conditionStatus,
	reflect.TypeFor[corev1.ConditionStatus](): conditionStatus,
	reflect.TypeFor[corev1.PodPhase]():        {Type: Text, values: []string{"Pending", "Running", "Succeeded", "Failed", "Unknown"}},
}}

// ofType returns the shape of a Go type's JSON.
func ofType(t reflect.Type) *Shape {
	ofTypes.Lock()
	defer ofTypes.Unlock()
	return reflectOn(t)
}

func reflectOn(t reflect.Type) *Shape {
	if known, ok := ofTypes.shapes[t]; ok {
		return known
	}
	if t.Kind() == reflect.Pointer {
		return reflectOn(t.Elem())
	}
	if t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return nil
	}
	s := &Shape{Type: Number}
	ofTypes.shapes[t] = s // before its parts, since a type may hold itself
	switch t.Kind() {
	case reflect.Struct:
		s.Type, s.fields = Mapping, map[string]*Shape{}
		s.addFields(t)
	case reflect.Map:
		s.Type, s.keyed, s.element = Mapping, true, reflectOn(t.Elem())
	case reflect.Slice, reflect.Array:
		s.Type, s.element = List, reflectOn(t.Elem())
	case reflect.String:
		s.Type = Text
	case reflect.Bool:
		s.Type = Boolean
	default:
	}
	return s
}

func (s *Shape) addFields(t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			s.addFields(field.Type)
		case name == "-" || !field.IsExported():
		case name == "":
			s.fields[field.Name] = reflectOn(field.Type)
		default:
			s.fields[name] = reflectOn(field.Type)
		}
	}
}
