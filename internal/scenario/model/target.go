package model

import (
	"io/fs"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// A Target is what is under test and what must hold of it. Its files are read
// on first use, so make one and share it; do not change it afterwards.
type Target struct {
	Name string
	// Controller is the program under test.
	Controller runspec.Controller
	// AddToScheme registers the controller's Go types. The built-in kinds are always there.
	AddToScheme func(*runtime.Scheme) error
	// CRDs are manifest files, folders of them, or globs.
	CRDs []string
	// Setup are manifest files, folders or globs, created before the controller starts.
	Setup []string
	// FS is where CRDs and Setup are read. Nil means the operating system's files.
	FS fs.FS

	// Sample is a whole object of the kind that the rules judge. The create verb starts from it.
	Sample verbs.Fields
	Rules  properties.Rules
	// Settle is how long a subject may take to come to rest once faults stop. Zero means [DefaultSettle].
	Settle time.Duration

	// Kubernetes is the release that the cluster follows unless a scenario says, such as "1.37".
	// Empty means a real server's own, else 1.34.
	Kubernetes release.Release
	// Nodes is how many nodes a scenario has unless it says. Zero means one.
	Nodes int
	// Without names control-plane stand-ins to turn off, such as one that the controller replaces.
	Without []string
	// Pods are default scripts. A scenario's own win.
	Pods     []kubeletfake.PodScript
	StandIns []runspec.StandIn
	// Handlers answer in Go what the controller asks of pods and outside hosts.
	Handlers []runspec.Handler
	// Options are what a scenario may set, for the controller's set-up and the stand-ins.
	Options []verbs.Param
	// Actions are what the do verb runs, by name.
	Actions map[string]verbs.Action
	// Exploration widens or narrows what generated scenarios do.
	Exploration verbs.Exploration

	once     sync.Once
	prepared *Prepared
	err      error
}

// DefaultSettle is how long a run goes on after its last step, unless its scenario or its target says.
// It outlasts the 16m40s for which controller-runtime backs off at most.
const DefaultSettle = 20 * time.Minute

// Kind returns the kind of the target's subjects: its sample's.
func (t *Target) Kind() schema.GroupKind {
	if t == nil {
		return schema.GroupKind{}
	}
	return manifest.KindOf(t.Sample)
}

// Judge judges a stored trace by the target's rules.
func (t *Target) Judge(stored *trace.Trace) []*properties.Violation {
	return properties.Violations(t.Rules, t.Kind(), stored)
}

// Controlled reports whether a target, which may be nil, starts a controller.
func Controlled(t *Target) bool {
	return t != nil && (t.Controller.Manager != nil || t.Controller.Run != nil || len(t.Controller.Processes) > 0)
}

// PhaseOf returns the phase of one of a target's subjects.
func PhaseOf(t *Target, subject *trace.Object) string {
	if t.Rules.Phase != nil {
		return t.Rules.Phase(subject)
	}
	return properties.StatusPhase(subject)
}
