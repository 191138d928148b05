package fields

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/podsim/podsim/internal/release"
)

// DropUnknown clears the fields that the release does not have, and returns the paths of those that were set.
func DropUnknown(obj any, r release.Release) (paths []string) {
	v := reflect.ValueOf(obj)
	planFor(v.Type(), r).apply(v, func(s *step) bool { return s.unknown }, &paths)
	slices.Sort(paths)
	return paths
}

// DropDisabled clears all that the release does not keep.
func DropDisabled(obj any, r release.Release) {
	v := reflect.ValueOf(obj)
	dropConditionally(obj, r)
	planFor(v.Type(), r).apply(v, func(s *step) bool { return s.disabled }, new([]string))
}

// A plan leads through a struct to the fields that one release does not keep. It leaves out the rest, for speed.
type plan []step

type step struct {
	index int
	// name is empty for an embedded struct.
	name              string
	unknown, disabled bool
	inside            plan
}

type planKey struct {
	root    reflect.Type
	release release.Release
}

var plans sync.Map

func planFor(root reflect.Type, r release.Release) plan {
	p, ok := plans.Load(planKey{root, r})
	if !ok {
		p, _ = plans.LoadOrStore(planKey{root, r}, newPlan(root, r))
	}
	return p.(plan)
}

// newPlan stays within k8s.io/api, where no type contains itself.
func newPlan(t reflect.Type, r release.Release) (p plan) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	group, builtIn := strings.CutPrefix(t.PkgPath(), "k8s.io/api/")
	if !builtIn || t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		s := step{index: f.Index[0], inside: newPlan(f.Type, r)}
		s.name, _, _ = strings.Cut(f.Tag.Get("json"), ",")
		if h, listed := histories[group+"."+t.Name()+"."+s.name]; listed {
			s.unknown, s.disabled = !r.AtLeast(h.known), h.kept == later || !r.AtLeast(h.kept)
		}
		if s.disabled || s.inside != nil {
			p = append(p, s)
		}
	}
	return p
}

// apply adds the paths of what it clears. They are built on the way back, so that clearing nothing allocates nothing.
func (p plan) apply(v reflect.Value, clears func(*step) bool, paths *[]string) {
	if p == nil {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		p.apply(v.Elem(), clears, paths)
	case reflect.Slice:
		for i := range v.Len() {
			known := len(*paths)
			if p.apply(v.Index(i), clears, paths); len(*paths) > known {
				prefix((*paths)[known:], fmt.Sprintf("[%d]", i))
			}
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			known, value := len(*paths), reflect.New(v.Type().Elem()).Elem()
			value.Set(v.MapIndex(key))
			p.apply(value, clears, paths)
			if len(*paths) > known {
				v.SetMapIndex(key, value)
				prefix((*paths)[known:], "."+key.String())
			}
		}
	case reflect.Struct:
		for i := range p {
			p[i].apply(v.Field(p[i].index), clears, paths)
		}
	default:
	}
}

func (s *step) apply(field reflect.Value, clears func(*step) bool, paths *[]string) {
	known := len(*paths)
	if !clears(s) {
		s.inside.apply(field, clears, paths)
	} else if !field.IsZero() {
		field.SetZero()
		*paths = append(*paths, "")
	}
	if len(*paths) > known && s.name != "" {
		prefix((*paths)[known:], "."+s.name)
	}
}

func prefix(paths []string, with string) {
	for i := range paths {
		paths[i] = with + paths[i]
	}
}
