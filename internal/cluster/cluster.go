package cluster

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/cluster/faults"
	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/cluster/podstreams"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// A Cluster is one run in progress. One goroutine drives it: the fake kubelet
// and the stand-ins work only while that goroutine is inside [Cluster.Next].
type Cluster struct {
	spec    *runspec.Spec
	parts   Parts
	env     runspec.Env
	driver  *driver
	outside *outside.Store

	nodes      Nodes
	kubelet    *kubeletfake.Kubelet // nil on real nodes
	network    *podnet.Network
	plane      *standin.ControlPlane
	standIns   []*standInStepper
	policies   *policies
	faults     *faults.Injector
	streams    *podstreams.Transport
	supervisor *supervisor.Supervisor // nil without a controller

	// namespaces are those that the run has made sure of.
	namespaces []string
	// lateSetup holds the objects of the set-up that cannot be stored until the controller converts them.
	lateSetup []*unstructured.Unstructured
	// outageNoticed is when the control plane will have missed the last node to go down.
	outageNoticed time.Time
}

// Env returns the run's namespace, its options, and the client of the scenario's own writes.
func (c *Cluster) Env() runspec.Env { return c.env }

// Start returns the time on the cluster's clock at which the run began.
func (c *Cluster) Start() time.Time { return c.parts.Journal.Start() }

// Now returns the time since the run began.
func (c *Cluster) Now() time.Duration { return c.parts.Journal.Now() }

// Next returns the trace's next entry, letting the cluster run until there is one.
// It returns false once deadline, a time since the run began, has come without
// one. With a deadline that has passed, nothing runs.
func (c *Cluster) Next(ctx context.Context, deadline time.Duration) (trace.Entry, bool, error) {
	err := c.driver.runUntil(ctx, deadline, func() bool { return len(c.driver.unread) > 0 })
	if err != nil || len(c.driver.unread) == 0 {
		return trace.Entry{}, false, err
	}
	entry := c.driver.unread[0]
	c.driver.unread[0], c.driver.unread = trace.Entry{}, c.driver.unread[1:]
	return entry, true, nil
}
