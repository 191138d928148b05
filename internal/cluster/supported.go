package cluster

import (
	"errors"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/internal/webhooks"
)

// CheckSupported says why a backend with these capabilities cannot run a spec, if it cannot.
// Every backend calls it before it starts anything.
func CheckSupported(can runspec.Capabilities, spec *runspec.Spec) error {
	c := spec.Controller
	switch {
	case can.RealControlPlane && len(spec.Without) > 0:
		return runspec.Unsupported("a real control plane cannot do without %s", strings.Join(spec.Without, ", "))
	case c == nil:
		return nil
	case !can.Processes && runspec.NeedsRealServer(c.Processes):
		// Not a skip, or all of the target's scenarios would be skipped and the command succeed.
		return errors.New(`a process with "exec" needs a real API server: use the envtest or kind backend, or give "go" in its place`)
	case can.RealNodes && !c.StripWebhooks && (len(c.Webhooks) > 0 || slices.ContainsFunc(spec.Setup, webhooks.IsConfiguration)):
		return runspec.Unsupported("this cluster's API server cannot call webhooks on loopback: use envtest, or `webhooks: strip`")
	case c.Manager != nil:
		return upstream.CheckControllerRuntime()
	}
	return nil
}
