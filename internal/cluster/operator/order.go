package operator

import (
	"context"
	"fmt"
	"reflect"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/podsim/podsim/internal/cluster/turns"
)

// order makes a controller take its turns at the gate. It returns what to run in its place, and a
// channel that is closed when its workers have started. Any other runnable comes back with no channel.
//
// The controller's type is internal to controller-runtime, but its fields are exported.
func order(life context.Context, r manager.Runnable, gate *turns.Gate) (manager.Runnable, <-chan struct{}) {
	fields := reflect.Indirect(reflect.ValueOf(r))
	var constructor reflect.Value
	if fields.Kind() == reflect.Struct && fields.CanAddr() {
		constructor = fields.FieldByName("NewQueue")
	}
	if constructor.IsValid() {
		if constructor, ok := constructor.Addr().Interface().(*newQueue[reconcile.Request]); ok {
			return r, gateQueue(life, constructor, gate, reconcile.Request.String)
		}
		if own, ok := r.(stockController); ok {
			typed := &typedController{own: own, fields: fields, life: life, gate: gate, working: make(chan struct{})}
			return typed, typed.working
		}
	}
	if _, isController := r.(interface{ GetLogger() logr.Logger }); isController {
		gate.NoteUnordered(fmt.Sprintf("the queue of a controller that is wrapped in a %T", r))
	}
	return r, nil
}
