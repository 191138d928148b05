package yamlfile

import (
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A ClosedSet is a string type that has only the values that it lists.
type ClosedSet interface{ Values() []string }

// DurationType is the type of the values that are written as "1m30s".
var DurationType = reflect.TypeFor[time.Duration]()

// A Field is a field of a struct as a file has it.
type Field struct {
	Name     string
	Index    []int
	Type     reflect.Type
	Optional bool // left out when it is empty
}

var fieldsByType sync.Map

// FieldsOf returns the fields of a struct that have a json name, those of embedded structs included.
func FieldsOf(t reflect.Type) []Field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]Field)
	}
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, Field{Name: name, Index: f.Index, Type: f.Type, Optional: options != ""})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// Names returns the names of a struct's fields.
func Names(t reflect.Type) []string {
	var names []string
	for _, f := range FieldsOf(t) {
		names = append(names, f.Name)
	}
	return names
}

// A Path leads from the root of a document to a value, as in "steps.3.expect.phase".
type Path string

// To returns the path of a key of the value at p.
func (p Path) To(key string) Path {
	if p == "" {
		return Path(key)
	}
	return p + "." + Path(key)
}

// At returns the path of an item of the list at p.
func (p Path) At(index int) Path { return p.To(strconv.Itoa(index)) }

// Parent returns the path of what holds the value at p.
func (p Path) Parent() Path { return p[:max(0, strings.LastIndexByte(string(p), '.'))] }

// Key returns the last key of the path that is not an index.
func (p Path) Key() string {
	key := string(p[strings.LastIndexByte(string(p), '.')+1:])
	if _, err := strconv.Atoi(key); err == nil {
		return p.Parent().Key()
	}
	return key
}
