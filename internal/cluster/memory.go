package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver"
	"github.com/podsim/podsim/internal/cluster/bubble"
	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/cluster/turns"
	"github.com/podsim/podsim/sim/trace"
)

const (
	memoryNamespace = "podsim"
	// memoryHost can never resolve, so a client that dodges the transport reaches nothing.
	memoryHost = "http://podsim.invalid"
	// lingerTime lets goroutines that sleep between looks at their context notice its end.
	lingerTime = 2 * time.Minute
)

// Memory returns the backend that needs only Go: an API server in the process, the
// fake kubelet, and a virtual clock. A seed gives the same trace every time.
//
// A request that its API server lacks the feature for ends the run with an [*UnsupportedError].
//
// Runs take turns within a process. For as long as one lasts, it seeds math/rand
// and crypto/rand, and takes what klog and controller-runtime's root logger are given.
func Memory() Backend { return memory{} }

type memory struct{}

func (memory) Name() string               { return "memory" }
func (memory) Capabilities() Capabilities { return Capabilities{VirtualClock: true} }

func (memory) Close() error { return nil }

func (memory) Run(ctx context.Context, spec *Spec, drive func(context.Context, *Cluster) error) error {
	if spec.Controller != nil && len(spec.Controller.Processes) > 0 {
		return fmt.Errorf("a target with processes needs a real API server: use the envtest or kind backend")
	}
	schemas, err := compiled(spec.CRDs)
	if err != nil {
		return err
	}
	outcome := make(chan error, 1)
	var refused firstRefusal
	defect, err := bubble.Run(spec.Seed, func(b *bubble.Bubble) {
		inner, cancel := context.WithCancel(context.WithoutCancel(ctx))
		outcome <- runInBubble(polledContext{inner, ctx}, b, schemas, spec, &refused, drive)
		cancel()
		time.Sleep(lingerTime)
	})
	if err != nil {
		return err
	}
	// Whatever came of the run after a refusal says nothing about the controller.
	if refusal := refused.Load(); refusal != nil {
		return refusal
	}
	select {
	case err = <-outcome:
	default:
	}
	if err == nil && defect != nil {
		return &DefectError{Defect: *defect}
	}
	return err
}

func runInBubble(ctx context.Context, b *bubble.Bubble, schemas *apiserver.Schemas, spec *Spec, refused *firstRefusal,
	drive func(context.Context, *Cluster) error,
) error {
	journal := newJournal()
	server := apiserver.New(apiserver.Options{
		Schemas: schemas, Seed: spec.Seed, OnChange: journal.addChange,
		OnRefusal: func(req *http.Request, why string) { journal.fail(refused.note(req, why)) },
	})
	currentServer.Store(server)
	defer currentServer.Store(nil)
	defer logs.Route(&logs.Output{
		Line: func(text string) {
			if spec.Log != nil && !strings.Contains(text, context.Canceled.Error()) { // a stopped controller's last words
				spec.Log(LogLine{At: journal.now(), Text: text})
			}
		},
		Panic: func(value, stack string) {
			journal.addDefect(trace.Defect{Kind: trace.Panic, Summary: "it panicked: " + value, Evidence: stack})
		},
	})()
	whole := spec.Controller != nil && spec.Controller.WholeReconciles
	return run(ctx, spec, backing{
		journal: journal, clients: memoryClients, mapper: server.Mapper(), asController: server, namespace: memoryNamespace,
		bubble: b, gate: turns.New(spec.Seed, whole, journal.wake),
	}, drive)
}

// polledContext reports an outer context's end without waiting on its channel,
// which, being from outside the bubble, would stop the clock.
type polledContext struct {
	context.Context
	outer context.Context
}

func (c polledContext) Err() error {
	if err := c.outer.Err(); err != nil {
		return err
	}
	return c.Context.Err()
}

// A clientset costs more to build than a short run, so all runs share the harness's.
var (
	currentServer atomic.Pointer[apiserver.Server]
	memoryClients = &clients{host: memoryHost, transport: toCurrentServer{}}
)

type toCurrentServer struct{}

func (toCurrentServer) RoundTrip(req *http.Request) (*http.Response, error) {
	server := currentServer.Load()
	if server == nil {
		return nil, context.Canceled
	}
	return server.RoundTrip(req)
}

var compiledSchemas sync.Map

// compiled compiles each set of CRDs once. The entry keeps the CRDs alive, so their addresses stay theirs.
func compiled(crds []*apiextensionsv1.CustomResourceDefinition) (*apiserver.Schemas, error) {
	var key strings.Builder
	for _, crd := range crds {
		fmt.Fprintf(&key, "%p,", crd)
	}
	type entry struct {
		crds    []*apiextensionsv1.CustomResourceDefinition
		compile func() (*apiserver.Schemas, error)
	}
	return loadOrMake(&compiledSchemas, key.String(), func() entry {
		return entry{crds, sync.OnceValues(func() (*apiserver.Schemas, error) { return apiserver.Compile(crds) })}
	}).compile()
}
