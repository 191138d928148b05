package runspec

import (
	"fmt"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/kubeletfake"
)

// A Spec describes the cluster of one run.
type Spec struct {
	Seed uint64
	// Kubernetes is the release that the run asks for. Empty means a real server's own, else the default.
	Kubernetes release.Release
	// Nodes is how many nodes there are, named by [NodeName].
	Nodes int
	// Scripts say how pods behave; the first that matches wins.
	Scripts []kubeletfake.PodScript
	// Vary lets the seed choose among the variations that real kubelets show.
	Vary bool
	// FastKubelet all but removes the fake kubelet's own delays; see [kubeletfake.Options].
	FastKubelet bool
	// Heartbeats makes nodes renew their leases on the memory backend too.
	Heartbeats bool
	// Without names control-plane stand-ins to turn off.
	Without []string

	// CRDs are installed first. Pass the same pointers to every run, and they are compiled once.
	CRDs []*apiextensionsv1.CustomResourceDefinition
	// Setup is created before the controller starts.
	Setup []*unstructured.Unstructured
	// Scheme holds the Go types of the controller and the stand-ins. Nil means the built-in kinds.
	Scheme *runtime.Scheme
	// Controller is what is under test. Nil leaves bare pods.
	Controller *Controller
	StandIns   []StandIn
	// Handlers answer the controller's calls to pods and outside hosts.
	Handlers []Handler
	// Options are handed to the controller and the stand-ins.
	Options map[string]string

	// NodeUp reports whether a node's kubelet is running, and becomes [Env.NodeUp]. It is called from any goroutine.
	// Nil means that every node is up.
	NodeUp func(name string) bool

	// Exclusive says that the run changes nodes or other cluster-scoped objects,
	// so that it cannot share a cluster with another.
	Exclusive bool
	// Log, if set, receives the controller's log lines, from any goroutine.
	Log func(LogLine)
}

// NodeName returns the name of the nth node, counted from 1.
func NodeName(n int) string { return fmt.Sprintf("node-%d", n) }

// A LogLine is one line that the controller logged.
type LogLine struct {
	At   time.Duration // since the run began
	Text string
}
