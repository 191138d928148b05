package cluster

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/cluster/podstreams"
	"github.com/podsim/podsim/internal/runspec"
)

// handlerActor is whom the trace puts a handler's writes down to.
const handlerActor = "handler"

func (c *Cluster) addNetwork(context.Context) (err error) {
	o := podnet.Options{
		Context: c.env.Context, Seed: c.spec.Seed, Journal: c.parts.Journal, Gate: c.parts.Gate, AwaitWrites: c.awaitEarlierWrites,
		Namespace: c.parts.Namespace, OwnNamespace: c.parts.Namespace, Handlers: c.spec.Handlers, SetHanging: c.faults.SetCallHangs,
		Kubelet: c.kubelet,
	}
	o.Real, _ = c.nodes.(podnet.RealPods)
	if controller := c.spec.Controller; controller != nil {
		accountNamespace, _, _ := strings.Cut(controller.ServiceAccount, "/")
		o.OwnNamespace, o.WholeReconciles = cmp.Or(accountNamespace, o.Namespace), controller.WholeReconciles
	}
	if len(o.Handlers) > 0 {
		o.Env, err = c.envFor(c.env.Context, handlerActor)
	}
	c.network = podnet.New(o)
	realNodes, _ := c.nodes.(podstreams.RealNodes)
	c.streams.Connect(c.network, realNodes)
	c.driver.add("network", c.network)
	return err
}

// withProxies adds pods/proxy and services/proxy to a transport to the API server.
func (c *Cluster) withProxies(server http.RoundTripper) http.RoundTripper {
	return podnet.APIProxy{Network: func() *podnet.Network { return c.network }, Server: server}
}

// FaultAnswers arms a fault on the controller's calls to one pod, or with no UID to any pod or outside host.
func (c Controls) FaultAnswers(f runspec.AnswerFault, pod types.UID) runspec.Armed {
	return c.network.Arm(f, pod)
}

// Answered returns the controller's calls to containers and outside hosts that have been answered so far, sorted.
func (c Controls) Answered() []runspec.Calls { return c.network.Answered() }

// CallHangs reports whether a fault holds such a call.
func (c Controls) CallHangs() bool { return c.network.Hanging() }
