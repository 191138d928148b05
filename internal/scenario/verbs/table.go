package verbs

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// A verb is one row of the table. A is the type of its arguments. Any function but play may be left out.
type verb[A any] struct {
	name, help string
	form       Form

	// check finds the mistakes that do not follow from the types. The pod of a container is checked without it.
	check func(Checker, yamlfile.Path, *A)
	// unavailable says why a backend cannot realise the step, or returns "".
	unavailable func(*A, runspec.Capabilities) string
	// shared reports whether the step changes something outside the run's namespace.
	shared func(*A) bool
	// waits returns the time that the step is sure to take, and the longest that it may wait besides.
	waits func(*A) (certain, longest time.Duration)

	play func(context.Context, *Run, *A) error
	// readsOn has the step begin where the previous one ended. Others first read the trace up to the present.
	readsOn bool
	// removesNothing says that the step cannot be why an object has gone.
	removesNothing bool
	// onController says that the step acts on the controller. Settling lifts whatever it has set.
	onController bool
	// hide replaces the parts that hold a Secret's values. It is given a shallow copy.
	hide func(Hider, *A)

	// These point into the arguments, at what the step acts on.
	object    func(*A) **Selector
	container func(*A) *Container
	// setNode makes the step act on the named node, or on the only one.
	setNode func(args *A, name string)
	// aim says what the step leaves open, where object and container do not tell.
	aim func(*A) Aim
	// fits reports whether the step can have an effect on a container.
	fits func(*A, *corev1.Container) bool

	// faults lists what exploration and soak may draw of this verb.
	faults func(*Knowledge) []Fault
	// undo returns the ways to end what the step has begun, the usual one first. It returns none if that ends by itself.
	undo func(*A) []Step
	// simpler returns versions with one detail less, for shrinking.
	simpler func(A) []A
	// effect says what a fault of this verb in a trace leaves in force.
	effect func(trace.Fault) Effect
}

// A Form says how a verb may be written, beyond what follows from the type of its arguments.
type Form struct {
	// Word is the field that a single word stands for, as in "controller: crash".
	Word string
	// NeedsArgs keeps the verb from standing alone, though none of its fields is required.
	NeedsArgs bool
	// Empty is the error for the verb with no value, if that is not the same as "{}".
	Empty string
	// JSONTypes, if set, are all that the schema says of the arguments.
	JSONTypes []string
	// OpenKeys allows keys with text values beside the fields.
	OpenKeys bool
	// FieldHelp is what editors show for each field.
	FieldHelp map[string]string
}

// A Verb is a row of the table, without the type of its arguments.
type Verb struct {
	Name, Help string
	Form
	// Args is the type of the arguments.
	Args reflect.Type
	// RemovesNothing says that such a step cannot be why an object has gone.
	RemovesNothing bool
	// OnController says that such a step acts on the controller. Settling lifts whatever it has set.
	OnController bool

	field  []int // its place in Step, if it has one
	call   func(args any, pos Pos) Call
	faults func(*Knowledge) []Fault
	effect func(trace.Fault) Effect
}

// table is sorted by name.
var table []*Verb

// All returns the verbs, sorted by name.
func All() []*Verb { return slices.Clone(table) }

func search(name string) (index int, found bool) {
	return slices.BinarySearchFunc(table, name, func(v *Verb, name string) int { return strings.Compare(v.Name, name) })
}

// define adds a verb to the table.
func define[A any](v verb[A]) {
	at, taken := search(v.name)
	if taken || v.name == "" || v.help == "" || v.play == nil {
		panic(fmt.Sprintf("the verb %q needs a name of its own, help and play", v.name))
	}
	table = slices.Insert(table, at, rowOf(v))
}

func rowOf[A any](v verb[A]) *Verb {
	row := &Verb{
		Name: v.name, Help: v.help, Form: v.form, Args: reflect.TypeFor[A](),
		RemovesNothing: v.removesNothing, OnController: v.onController, faults: v.faults, effect: v.effect,
	}
	for _, field := range yamlfile.FieldsOf(reflect.TypeFor[Step]()) {
		if field.Name == v.name {
			row.field = field.Index
		}
	}
	row.call = func(args any, pos Pos) Call { return call[A]{verb: &v, row: row, args: args.(*A), pos: pos} }
	return row
}

// argsIn returns a pointer to the verb's arguments in a step, or nil if the step has another verb.
func (v *Verb) argsIn(step *Step) any {
	if v.field == nil {
		if step.Other != nil && step.Other.Name == v.Name {
			return step.Other.Args
		}
		return nil
	}
	if field := reflect.ValueOf(step).Elem().FieldByIndex(v.field); !field.IsNil() {
		return field.Interface()
	}
	return nil
}

// step returns a step of the verb, given a pointer to its arguments.
func (v *Verb) step(args any, pos Pos) Step {
	step := Step{Pos: pos}
	if v.field == nil {
		step.Other = &OtherVerb{Name: v.Name, Args: args}
	} else {
		reflect.ValueOf(&step).Elem().FieldByIndex(v.field).Set(reflect.ValueOf(args))
	}
	return step
}

// stepOf returns a step of the named verb, which need not have a field in Step.
func stepOf[A any](name string, args A) Step {
	at, found := search(name)
	if !found || table[at].Args != reflect.TypeFor[A]() {
		panic(fmt.Sprintf("no verb %q takes a %T", name, args))
	}
	return table[at].step(&args, Pos{})
}

// Calls returns every verb that a step has. A valid step has one.
func Calls(step Step) (calls []Call) {
	for _, v := range table {
		if args := v.argsIn(&step); args != nil {
			calls = append(calls, v.call(args, step.Pos))
		}
	}
	return calls
}

// Of returns a step's verb with its arguments. For a step with none, it returns one that has no name and cannot be played.
func Of(step Step) Call {
	if calls := Calls(step); len(calls) > 0 {
		return calls[0]
	}
	return rowOf(verb[struct{}]{play: func(context.Context, *Run, *struct{}) error { return errNoVerb }}).call(&struct{}{}, step.Pos)
}

var errNoVerb = errors.New("the step has no verb")
