package ctrlmanager

import (
	"fmt"
	"reflect"
	"strings"
)

// describe gives a request of any type a name that is the same in every run. fmt would print addresses,
// or call the String method of an embedded reconcile.Request, which leaves out the other fields.
func describe(request any) string { return describeValue(reflect.ValueOf(request), true) }

// describeValue follows one pointer at most, and no map, since what lies further off may be shared and changing.
func describeValue(v reflect.Value, follow bool) string {
	var parts []string
	switch v.Kind() {
	case reflect.Invalid, reflect.Map, reflect.Slice, reflect.Chan, reflect.Func, reflect.UnsafePointer, reflect.Uintptr:
		return "_"
	case reflect.Interface:
		return describeValue(v.Elem(), follow)
	case reflect.Pointer:
		if !follow {
			return "_"
		}
		return describeValue(v.Elem(), false)
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, describeValue(v.Field(i), follow))
		}
	case reflect.Array:
		for i := range v.Len() {
			parts = append(parts, describeValue(v.Index(i), follow))
		}
	case reflect.String:
		return v.String()
	default:
		return fmt.Sprint(v)
	}
	return "{" + strings.Join(parts, " ") + "}"
}
