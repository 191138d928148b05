package verbs

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// DefaultPatience bounds a step's wait for its object or its container, and is the default of within.
const DefaultPatience = time.Minute

// DefaultEffectPatience outlasts the slowest first effect: a liveness probe's default three failures, then the default grace.
const DefaultEffectPatience = 2 * time.Minute

// A Run is what steps are played on.
type Run struct {
	Target
	Capabilities runspec.Capabilities
	Cluster      Cluster
	Reader       Reader
	Expectations Expectations
	Scope        *selection.Scope
	// Secrets are the values to take out of what a denial says.
	Secrets secrets.Values
	// Outages is what the steps so far have done to nodes.
	Outages *Outages
	Nodes   int
	// Creates says that the scenario has a create step, so that nothing which it applies becomes the subject.
	Creates bool
	// Patience bounds a step's wait for its object, and EffectPatience that for its first effect.
	Patience, EffectPatience time.Duration

	applied map[string][]byte // the last manifest of each object that apply wrote
	armed   []Armed
	// halfDone is what an action did before one of its steps failed.
	halfDone []Step
}

// A Cluster is what steps act on.
type Cluster interface {
	Env() runspec.Env
	Note(trace.Entry)
	Place(*unstructured.Unstructured) error
	AwaitAdmission(ctx context.Context, kind string) error
	Inject(ctx context.Context, pod *corev1.Pod, container string, cause kubeletfake.Cause) error
	Node(ctx context.Context, name string, action kubeletfake.NodeAction) error
	Pressure(ctx context.Context, name string, p kubeletfake.Pressure) error
	Relieve(ctx context.Context, name string, r kubeletfake.Resource) error
	FaultAPI(runspec.APIFault) runspec.Armed
	FaultWatch(runspec.WatchFault) runspec.Armed
	FaultController(runspec.ControllerFault) runspec.Armed
	FaultAnswers(f runspec.AnswerFault, pod types.UID) runspec.Armed
	Clear()
}

// A Reader reads the run's trace, and keeps the scope up to date with it.
type Reader interface {
	// Await reads entries until done accepts one or the time is up. done is first asked about the present, with a nil entry.
	Await(ctx context.Context, limit time.Duration, done func(*trace.Entry) (bool, error)) (bool, error)
	// Pass reads entries for a length of time. With zero, it reads all that has been recorded.
	Pass(ctx context.Context, length time.Duration) error
	Phase(*trace.Object) string
	// Fail returns the error by which the present step fails. about may be nil.
	Fail(about *trace.Object, summary string) error
}

// Expectations judges predicates.
type Expectations interface {
	Expect(context.Context, *Expect) error
	Never(*Predicate) error
	// Holds evaluates CEL on an object, as things stand. A missing field makes it false.
	Holds(source string, o *trace.Object) (bool, error)
}

// Armed is a fault on the controller that a step has set.
type Armed struct {
	runspec.Armed
	// Idle says why it has not fired, if the cluster knows no more.
	Idle string
	// NeedsRequest says that only a request of the controller's can make it fire.
	NeedsRequest bool
}

const noMatchingRequest = "the controller made no matching request"

// TakeArmed returns the faults that steps have set since the last call.
func (r *Run) TakeArmed() []Armed {
	armed := r.armed
	r.armed = nil
	return armed
}

func (r *Run) arm(armed Armed) error {
	r.armed = append(r.armed, armed)
	return nil
}

func (r *Run) client() client.Client { return r.Cluster.Env().Client }

func (r *Run) catchUp(ctx context.Context) error { return r.Reader.Pass(ctx, 0) }

func (r *Run) failf(format string, args ...any) error {
	return r.Reader.Fail(nil, fmt.Sprintf(format, args...))
}

// record notes in the trace that a fault has fired.
func (r *Run) record(fault trace.Fault) {
	r.Cluster.Note(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &fault})
	r.Outages.Observe(fault)
}
