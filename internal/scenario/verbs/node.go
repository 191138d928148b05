package verbs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Node makes something happen to a node: the one named, the one that a pod is on, or the only one.
type Node struct {
	Action NodeAction `json:"action"`
	Name   string     `json:"name,omitempty"`
	Of     *Selector  `json:"of,omitempty"`
	// Pressure is for that action. Its Resource is also for NodeRelieve, which without one ends every shortage.
	kubeletfake.Pressure
}

// A NodeAction is something that happens to a node.
type NodeAction string

// What can happen to a node.
const (
	NodeReboot       NodeAction = "reboot"
	NodeDown         NodeAction = "down"
	NodeUp           NodeAction = "up"
	NodeDelete       NodeAction = "delete"
	NodeCordon       NodeAction = "cordon"
	NodeUncordon     NodeAction = "uncordon"
	NodeStopRuntime  NodeAction = "stopRuntime"
	NodeStartRuntime NodeAction = "startRuntime"
	NodeShutdown     NodeAction = "shutdown"
	NodePressure     NodeAction = "pressure"
	NodeRelieve      NodeAction = "relieve"
)

// Values lists the valid values.
func (NodeAction) Values() []string {
	return []string{
		"reboot", "down", "up", "delete", "cordon", "uncordon", "stopRuntime", "startRuntime", "shutdown", "pressure", "relieve",
	}
}

var nodeEffects = map[NodeAction]Effect{
	NodeReboot:       {Ends: Frozen},
	NodeDown:         {Begins: KubeletStopped},
	NodeDelete:       {Begins: KubeletStopped},
	NodeUp:           {Ends: KubeletStopped, Undoes: true},
	NodeCordon:       {Begins: Cordoned},
	NodeUncordon:     {Ends: Cordoned, Undoes: true},
	NodeStopRuntime:  {Begins: RuntimeStopped},
	NodeStartRuntime: {Ends: RuntimeStopped, Undoes: true},
	NodeShutdown:     {Begins: KubeletStopped},
}

// effect is what the step leaves in force.
func (n *Node) effect() Effect {
	switch n.Action {
	case NodePressure:
		return Effect{Begins: shortages[cmp.Or(n.Resource, kubeletfake.Memory)].outage}
	case NodeRelieve:
		return Effect{Ends: cmp.Or(shortages[n.Resource].outage, UnderPressure), Undoes: true}
	default:
		return nodeEffects[n.Action]
	}
}

func nodeEffect(f trace.Fault) Effect {
	step := Node{Action: NodeAction(strings.TrimPrefix(f.Kind, "node/"))}
	step.Resource = kubeletfake.Resource(f.Detail)
	return step.effect()
}

func init() {
	define(verb[Node]{
		name: "node", help: "Something happens to a node.", form: Form{Word: "action"},
		check: func(c Checker, at yamlfile.Path, n *Node) {
			needAction(c, at, n.Action)
			c.Conflict(n.Name != "" && n.Of != nil, at, "name", "of")
			c.Pod(at.To("of"), n.Of)
			if n.Name != "" {
				c.Node(at.To("name"), n.Name)
			}
			checkPressure(c, at, n)
		},
		shared:  func(*Node) bool { return true },
		play:    playNode,
		setNode: func(n *Node, name string) { n.Name, n.Of = name, nil },
		aim: func(n *Node) Aim {
			if n.Name == "" && n.Of == nil {
				return AtNode
			}
			return AtNothing
		},
		faults: nodeFaults,
		undo:   undoNode,
		effect: nodeEffect,
	})
}

func nodeFaults(k *Knowledge) []Fault {
	// This outlasts the control plane's grace for a silent node.
	const outage = 80 * time.Second
	of := func(action NodeAction, f Fault) Fault {
		f.Name, f.Aim, f.Draw = "node/"+string(action), AtNode, always(Step{Node: &Node{Action: action}})
		return f
	}
	return []Fault{
		of(NodeCordon, Fault{Weight: 1, SoakWeight: 2, SoakLasts: 20 * time.Second, Early: true}),
		of(NodeDelete, Fault{Weight: 2, SoakWeight: 1, SoakLasts: outage}),
		of(NodeDown, Fault{Weight: 2, SoakWeight: 3, SoakLasts: outage}),
		of(NodeReboot, Fault{Weight: 2, SoakWeight: 4}),
		of(NodeStopRuntime, Fault{Weight: 1, SoakWeight: 2, SoakLasts: 40 * time.Second}),
		of(NodeShutdown, Fault{Weight: 2, SoakWeight: 2, SoakLasts: outage}),
		{Name: "node/pressure", Weight: 2, SoakWeight: 2, SoakLasts: 40 * time.Second, Aim: AtNode, Draw: drawing(k.drawPressure)},
	}
}

// BringsNodeUp reports whether a step starts the kubelet of a node that is down or deleted.
func BringsNodeUp(step Step) bool { return step.Node != nil && step.Node.Action == NodeUp }

func undoNode(n *Node) []Step {
	if n.Action == NodePressure {
		return []Step{{Node: &Node{Action: NodeRelieve, Name: n.Name}}}
	}
	for action, effect := range nodeEffects {
		if effect.Undoes && effect.Ends == nodeEffects[n.Action].Begins {
			return []Step{{Node: &Node{Action: action, Name: n.Name}}}
		}
	}
	return nil
}

func playNode(ctx context.Context, r *Run, step *Node) error {
	name, err := r.nodeName(ctx, step)
	if err != nil {
		return err
	}
	running := r.podsRunningOn(name)
	wasFrozen := r.Outages.Has(name, Frozen)
	r.record(trace.Fault{Kind: "node/" + string(step.Action), Object: nodeInTrace(name), Detail: string(step.Resource)})
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	switch step.Action {
	case NodeCordon, NodeUncordon:
		patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, step.Action == NodeCordon)
		cordon := func() error { return r.client().Patch(ctx, node, client.RawPatch(types.MergePatchType, patch)) }
		if err := r.write(ctx, cordon); err != nil {
			return r.refused(err)
		}
		return r.stored(ctx, node)
	case NodeDelete:
		return r.deleteNode(ctx, node)
	case NodePressure, NodeRelieve:
		return r.setPressure(ctx, name, step)
	case NodeShutdown:
		return r.shutDown(ctx, name, wasFrozen)
	case NodeReboot:
		if err := r.Cluster.Node(ctx, name, kubeletfake.Reboot); err != nil {
			return err
		}
		return r.awaitPods(ctx, running, func(before, now *corev1.Pod) bool {
			return !slices.Equal(runningContainers(before), runningContainers(now))
		})
	default:
		if err := r.Cluster.Node(ctx, name, kubeletfake.NodeAction(step.Action)); err != nil {
			return err
		}
		return r.catchUp(ctx)
	}
}

func (r *Run) deleteNode(ctx context.Context, node *corev1.Node) error {
	known := r.Scope.World.Get(schema.GroupKind{Kind: "Node"}, client.ObjectKeyFromObject(node))
	if known == nil {
		return r.failf("the fault never fired: Node/%s is gone already", node.Name)
	}
	if err := r.Cluster.Node(ctx, node.Name, kubeletfake.Down); err != nil {
		return err
	}
	if err := r.write(ctx, func() error { return r.client().Delete(ctx, node) }); err != nil {
		return r.refused(err)
	}
	return r.written(ctx, known)
}

// shutDown ends once the kubelet has said that it is going, so that the next step meets a node that refuses pods.
func (r *Run) shutDown(ctx context.Context, name string, wasFrozen bool) error {
	if err := r.Cluster.Node(ctx, name, kubeletfake.Shutdown); err != nil {
		return err
	}
	if wasFrozen {
		return r.catchUp(ctx)
	}
	return r.awaitNode(ctx, name, corev1.NodeReady, false)
}

// awaitNode waits until a node has a condition, or no longer has it.
func (r *Run) awaitNode(ctx context.Context, name string, condition corev1.NodeConditionType, holds bool) error {
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	shown, err := r.Reader.Await(ctx, r.Patience, func(*trace.Entry) (bool, error) {
		known := r.Scope.World.Get(schema.GroupKind{Kind: "Node"}, client.ObjectKey{Name: name})
		isTrue := func(c trace.Condition) bool {
			return c.Type == string(condition) && c.Status == string(corev1.ConditionTrue)
		}
		return known == nil || slices.ContainsFunc(known.Conditions(), isTrue) == holds, nil
	})
	if err == nil && !shown {
		err = r.failf("the fault never fired: the condition %s of Node/%s did not change within %s", condition, name, r.Patience)
	}
	return err
}

// nodeName defaults to the only node or, for an action that undoes another, the only one that needs it.
func (r *Run) nodeName(ctx context.Context, step *Node) (string, error) {
	if step.Name != "" {
		return step.Name, nil
	}
	if step.Of != nil {
		return r.nodeOf(ctx, step.Of)
	}
	var all, affected []string
	for n := range r.Nodes {
		name := runspec.NodeName(n + 1)
		all = append(all, name)
		if effect := step.effect(); effect.Undoes && r.Outages.Has(name, effect.Ends) {
			affected = append(affected, name)
		}
	}
	if len(affected) > 0 {
		all = affected
	}
	if len(all) > 1 {
		return "", fmt.Errorf("the node could be any of %s: give its name, or of", strings.Join(all, ", "))
	}
	return all[0], nil
}

// nodeOf waits for a pod to be bound. The node of one that has gone is still known.
func (r *Run) nodeOf(ctx context.Context, selector *Selector) (name string, err error) {
	q, err := r.Scope.PodQuery(selector)
	if err != nil {
		return "", err
	}
	bound, err := r.Reader.Await(ctx, r.Patience, func(*trace.Entry) (bool, error) {
		pod, err := r.Scope.Only(q)
		if _, gone := r.Scope.Find(q); pod == nil && len(gone) > 0 {
			pod = gone[len(gone)-1]
		}
		if pod != nil && pod.Pod() != nil {
			name = pod.Pod().Spec.NodeName
		}
		return name != "", err
	})
	if err == nil && !bound {
		err = r.failf("%s was on no node within %s", q, r.Patience)
	}
	return name, err
}

func (r *Run) podsRunningOn(node string) (pods []*corev1.Pod) {
	for _, o := range r.Scope.World.List(schema.GroupKind{Kind: "Pod"}) {
		if pod := o.Pod(); pod.Spec.NodeName == node && !podfacts.Ended(pod) && len(runningContainers(pod)) > 0 {
			pods = append(pods, pod)
		}
	}
	return pods
}

func runningContainers(pod *corev1.Pod) (ids []string) {
	for _, status := range podfacts.Containers(pod) {
		if status.State.Running != nil {
			ids = append(ids, status.ContainerID)
		}
	}
	return ids
}
