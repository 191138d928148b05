package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/ctrlmanager"
	"github.com/podsim/podsim/internal/cluster/faults"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/cluster/podstreams"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// readyLimit is how long a controller may take to get to work, unless it runs in a bubble.
const readyLimit = 2 * time.Minute

// Run assembles a cluster, starts its controller, hands it to drive, and stops the controller.
func Run(ctx context.Context, spec *runspec.Spec, parts Parts, drive func(context.Context, *Cluster) error) error {
	c := newCluster(spec, parts)
	if parts.WebhookCaller != nil {
		parts.WebhookCaller.cluster = c
	}
	untilEnd, end := context.WithCancel(ctx)
	defer end()
	var err error
	if c.env, err = c.envFor(untilEnd, trace.ActorScenario); err != nil {
		return err
	}
	for _, prepare := range []func(context.Context) error{
		c.createNamespace, c.addNodes, c.addNetwork, c.addStandIns, c.createSetup, c.enforceSetup,
	} {
		if err := prepare(ctx); err != nil {
			return err
		}
	}
	if spec.Controller != nil {
		c.addSupervisor()
		defer c.supervisor.ShutDown()
	}
	defer parts.Webhooks.Close()
	for _, prepare := range []func(context.Context) error{c.boot, c.awaitWebhooks, c.finishSetup} {
		if err := prepare(ctx); err != nil {
			return c.withDenials(err)
		}
	}
	err = drive(ctx, c)
	if defect := c.findDeadlock(ctx); defect != nil { // It explains whatever failed to happen.
		err = &runspec.DefectError{Defect: *defect}
	}
	if c.kubelet != nil { // A kubelet that has stopped explains whatever went wrong after that.
		err = cmp.Or(c.kubelet.Err(), err)
	}
	return err
}

func newCluster(spec *runspec.Spec, parts Parts) *Cluster {
	d := &driver{
		journal: parts.Journal, bubble: parts.Bubble, gate: parts.Gate, programs: parts.Programs, reported: map[trace.DefectKind]bool{},
		driving: make(chan struct{}, 1),
	}
	d.log = func(text string) {
		if spec.Log != nil && !d.muted.Load() {
			spec.Log(runspec.LogLine{At: parts.Journal.Now(), Text: text})
		}
	}
	c := &Cluster{spec: spec, parts: parts, outside: outside.NewStore(parts.Journal.AddChange), driver: d}
	whole := spec.Controller != nil && spec.Controller.WholeReconciles
	c.streams = &podstreams.Transport{
		Release: spec.Kubernetes,
		API:     c.withProxies(parts.AsController), Journal: parts.Journal, Gate: parts.Gate, WholeReconciles: whole,
	}
	c.faults = faults.New(faults.Options{
		Journal: parts.Journal, Gate: parts.Gate, WholeReconciles: whole, AsController: c.streams, AsAdmin: parts.Clients.Transport,
		User: identity.UserOf(spec.Controller), Namespace: parts.Namespace,
	})
	return c
}

func (c *Cluster) scheme() *runtime.Scheme { return cmp.Or(c.spec.Scheme, scheme.Scheme) }

// envFor returns an Env whose client writes as actor.
func (c *Cluster) envFor(ctx context.Context, actor string) (env runspec.Env, err error) {
	env = runspec.Env{Context: ctx, Namespace: c.parts.Namespace, Options: c.spec.Options, NodeUp: c.spec.NodeUp}
	if env.NodeUp == nil {
		env.NodeUp = func(string) bool { return true }
	}
	env.Client, err = c.parts.Clients.Generic(actor, c.scheme(), c.parts.Mapper)
	return c.withOutside(ctx, env, actor), err
}

func (c *Cluster) createNamespace(ctx context.Context) error {
	if err := c.ensureNamespace(ctx, c.parts.Namespace); err != nil || c.parts.virtual() {
		return err
	}
	// A real API server refuses pods until this is there, and the first step does not wait for it.
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: c.parts.Namespace, Name: "default"}}
	return client.IgnoreAlreadyExists(c.env.Client.Create(ctx, account))
}

func (c *Cluster) addNodes(ctx context.Context) (err error) {
	if c.parts.RealNodes != nil {
		c.nodes, err = c.parts.RealNodes(ctx)
		return err
	}
	names := make([]string, max(1, c.spec.Nodes))
	for i := range names {
		names[i] = runspec.NodeName(i + 1)
	}
	c.kubelet = kubeletfake.New(c.parts.Clients.Typed(trace.ActorKubelet), kubeletfake.Options{
		Nodes: names, Scripts: c.spec.Scripts, Seed: c.spec.Seed, Vary: c.spec.Vary, Fast: c.spec.FastKubelet,
		QuietLeases: c.parts.virtual() && !c.spec.Heartbeats, Untainted: true, Kubernetes: c.spec.Kubernetes,
	})
	c.nodes = c.kubelet
	c.driver.add(trace.ActorKubelet, kubeletStepper{c.kubelet, c.parts.Journal})
	if shared := c.parts.Registering; shared != nil {
		shared.Lock()
		defer shared.Unlock()
	}
	if err := c.kubelet.Register(ctx); err != nil {
		return fmt.Errorf("registering the nodes: %w", err)
	}
	return nil
}

// HasDefaultClass reports whether the stand-ins give a run their default StorageClass.
func HasDefaultClass(spec *runspec.Spec) bool {
	return !slices.Contains(spec.Without, standin.DefaultClass) && !slices.Contains(spec.Without, standin.VolumeBinder) &&
		!slices.ContainsFunc(spec.Setup, standin.ReplacesDefaultClass)
}

func (c *Cluster) addStandIns(ctx context.Context) error {
	without := c.spec.Without
	if c.parts.RealControlPlane {
		without = standin.Names()
	} else if !HasDefaultClass(c.spec) {
		without = append(slices.Clone(without), standin.DefaultClass)
	}
	clients := standin.Clients{
		Typed: c.parts.Clients.Typed, Dynamic: c.parts.Clients.Dynamic, Mapper: c.parts.Mapper, Release: c.spec.Kubernetes,
		RootCA: c.parts.RootCA, Unmodelled: func(reason string) { c.parts.Journal.Fail(runspec.Unsupported("%s", reason)) },
	}
	c.plane = standin.New(clients, without)
	c.driver.add("control plane", c.plane)
	if err := c.plane.Furnish(ctx, c.parts.Namespace); err != nil {
		return fmt.Errorf("making what every cluster has: %w", err)
	}
	for _, s := range c.spec.StandIns {
		env, err := c.envFor(c.env.Context, s.Name)
		if err != nil {
			return err
		}
		standIn := &standInStepper{StandIn: s, env: env}
		c.standIns = append(c.standIns, standIn)
		c.driver.add(s.Name, standIn)
	}
	return nil
}

func (c *Cluster) addSupervisor() {
	controller, parts := c.spec.Controller, c.parts
	launcher := parts.LaunchProcesses
	switch {
	case controller.Manager != nil:
		launcher = supervisor.ManagerLauncher(controller.Manager, ctrlmanager.Options{
			Scheme: c.scheme(), Mapper: parts.Mapper, Namespaces: parts.CacheNamespaces,
			Gate: parts.Gate, Seed: c.spec.Seed, UserOptions: controller.ManagerOptions, ServeWebhooks: parts.Webhooks.ServeManager,
		})
	case controller.Run != nil:
		launcher = supervisor.RunLauncher(controller.Run)
		parts.Gate.NoteUnordered("the queues and listers of a controller that has no manager")
	}
	if controller.WholeReconciles {
		parts.Gate.NoteUnordered("requests that are sent side by side under WholeReconciles")
	}
	c.supervisor = supervisor.New(supervisor.Options{
		Launcher: launcher, Processes: len(controller.Processes) > 0, Host: parts.Clients.Host, Env: c.controllerEnv,
		Faults: c.faults, Journal: parts.Journal, Log: c.driver.log, Gate: parts.Gate, Bubble: parts.Bubble,
	})
	c.driver.add("supervisor", c.supervisor)
}

// boot runs the cluster until the controller is at work and pods can be created.
func (c *Cluster) boot(ctx context.Context) error {
	if c.parts.virtual() && c.parts.Programs == nil {
		return c.driver.runUntil(ctx, c.Now()+supervisor.BootTime, func() bool { return false })
	}
	defer c.parts.Gate.NoteTimer()() // A timer ends the boot, and no program may be past that by then.
	ready := func() bool { return c.supervisor == nil || c.supervisor.Ready() }
	if err := c.driver.runUntil(ctx, c.Now()+readyLimit, ready); err != nil || ready() {
		return err
	}
	return fmt.Errorf("the controller was not ready after %s", readyLimit)
}
