package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/cluster/bubble"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/cluster/turns"
	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// backing is what a backend supplies for a run. All else is the same on every backend.
type backing struct {
	// journal is fed every change by the backend. The CRDs are installed already.
	journal *journal
	clients *clients
	mapper  meta.RESTMapper
	// asController carries the controller's requests, with its credentials.
	asController http.RoundTripper
	namespace    string
	// cacheNamespaces, if set, confine the cache of a manager in this process.
	cacheNamespaces []string
	// nodes, if set, is used instead of the fake kubelet, once the namespace exists.
	nodes func(context.Context) (Nodes, error)
	// registering, if set, is held while the fake kubelet registers nodes that other runs' kubelets serve too.
	registering *sync.Mutex
	// without names the stand-ins that the cluster has for real.
	without []string
	// launchProcesses runs a controller's Processes.
	launchProcesses launcher
	// awaitWrites, on a live cluster, waits until the API writes made so far are in the journal.
	awaitWrites func(context.Context) error

	// These two are nil on a real clock.
	bubble *bubble.Bubble
	gate   *turns.Gate
}

// run assembles a cluster, starts its controller, drives it, and stops the controller.
func run(ctx context.Context, spec *Spec, b backing, drive func(context.Context, *Cluster) error) error {
	c := &Cluster{spec: spec, backing: b, journal: b.journal, reported: map[trace.DefectKind]bool{}}
	c.faults, c.outside = newFaults(b), outside.NewStore(b.journal.addChange)
	var err error
	if c.env, err = c.envFor(trace.ActorScenario); err != nil {
		return err
	}
	for _, stage := range []func(context.Context) error{c.createNamespace, c.addNodes, c.addStandIns, c.createSetup} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	if spec.Controller != nil {
		c.supervisor = newSupervisor(c)
		c.actors = append(c.actors, &seat{actor: c.supervisor, name: "supervisor"})
		defer c.supervisor.shutDown()
	}
	if err := c.boot(ctx); err != nil {
		return err
	}
	err = drive(ctx, c)
	if c.kubelet != nil { // Whatever came of the run, it had no kubelet from then on.
		err = cmp.Or(c.kubelet.Err(), err)
	}
	return err
}

func (c *Cluster) envFor(actor string) (Env, error) {
	generic, err := c.backing.clients.generic(actor, cmp.Or(c.spec.Scheme, scheme.Scheme), c.backing.mapper)
	env := Env{Namespace: c.backing.namespace, Options: c.spec.Options, Client: generic, NodeUp: c.nodeUp}
	return c.withOutside(context.Background(), env, actor), err
}

func (c *Cluster) createNamespace(ctx context.Context) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.backing.namespace}}
	_, err := c.backing.clients.typed(trace.ActorScenario).CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating the scenario's namespace: %w", err)
	}
	if c.Virtual() {
		return nil
	}
	// A real API server refuses pods until this is there, and the first step does not wait for it.
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "default"}}
	return client.IgnoreAlreadyExists(c.env.Client.Create(ctx, account))
}

func (c *Cluster) addNodes(ctx context.Context) (err error) {
	if c.backing.nodes != nil {
		c.nodes, err = c.backing.nodes(ctx)
		return err
	}
	names := make([]string, max(1, c.spec.Nodes))
	for i := range names {
		names[i] = NodeName(i + 1)
	}
	c.kubelet = kubeletfake.New(c.backing.clients.typed(trace.ActorKubelet), kubeletfake.Options{
		Nodes: names, Scripts: c.spec.Scripts, Seed: c.spec.Seed, Vary: c.spec.Vary, Fast: c.spec.FastKubelet,
		QuietLeases: c.Virtual() && !c.spec.Heartbeats, Untainted: true,
	})
	c.nodes = c.kubelet
	c.actors = append(c.actors, &seat{actor: kubeletActor{c.kubelet}, name: trace.ActorKubelet})
	if shared := c.backing.registering; shared != nil {
		shared.Lock()
		defer shared.Unlock()
	}
	if err := c.kubelet.Register(ctx); err != nil {
		return fmt.Errorf("registering the nodes: %w", err)
	}
	return nil
}

func (c *Cluster) addStandIns(context.Context) error {
	clients := standin.Clients{Typed: c.backing.clients.typed, Dynamic: c.backing.clients.dynamic, Mapper: c.backing.mapper}
	plane := standin.New(clients, slices.Concat(c.spec.Without, c.backing.without))
	c.plane = plane
	c.actors = append(c.actors, &seat{actor: plane, name: "control plane"})
	for _, s := range c.spec.StandIns {
		env, err := c.envFor(s.Name)
		if err != nil {
			return err
		}
		actor := &standInActor{StandIn: s, env: env}
		c.standIns = append(c.standIns, actor)
		c.actors = append(c.actors, &seat{actor: actor, name: s.Name})
	}
	return nil
}

func (c *Cluster) createSetup(ctx context.Context) error {
	for _, manifest := range c.spec.Setup {
		if isWebhookConfiguration(manifest) && stripsWebhooks(c.spec) {
			continue
		}
		object := manifest.DeepCopy()
		err := Controls{c}.Place(object)
		if err == nil {
			err = c.env.Client.Create(ctx, object)
		}
		// On a live cluster, an earlier run may have made what lies outside this one's namespace.
		if err != nil && (!apierrors.IsAlreadyExists(err) || object.GetNamespace() == c.env.Namespace) {
			return fmt.Errorf("setting up %s/%s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// Place puts a namespaced object that names no namespace, or "default", in the run's own.
func (c Controls) Place(object *unstructured.Unstructured) error {
	namespaced, err := c.env.Client.IsObjectNamespaced(object)
	switch namespace := object.GetNamespace(); {
	case err != nil:
		return err
	case !namespaced:
		object.SetNamespace("")
	case namespace == "" || namespace == metav1.NamespaceDefault:
		object.SetNamespace(c.env.Namespace)
	}
	return nil
}

// boot runs the cluster until the controller is at work and pods can be created.
func (c *Cluster) boot(ctx context.Context) error {
	if c.Virtual() {
		return c.runUntil(ctx, c.Now()+bootTime, func() bool { return false })
	}
	const patience = 2 * time.Minute
	ready := func() bool { return c.supervisor == nil || c.supervisor.ready() }
	if err := c.runUntil(ctx, c.Now()+patience, ready); err != nil || ready() {
		return err
	}
	return fmt.Errorf("the controller was not ready after %s", patience)
}
