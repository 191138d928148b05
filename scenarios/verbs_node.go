package scenarios

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// nodeTrouble is something that has been done to a node, named by the action that undoes it.
type nodeTrouble struct {
	node string
	cure NodeAction
}

var cures = map[NodeAction]NodeAction{
	NodeDown: NodeUp, NodeDelete: NodeUp, NodeCordon: NodeUncordon, NodeStopRuntime: NodeStartRuntime,
}

func (s *Session) nodeIsDown(name string) bool {
	return s.troubled[nodeTrouble{name, NodeUp}] || s.troubled[nodeTrouble{name, NodeStartRuntime}]
}

func (s *Session) node(ctx context.Context, step *Node) error {
	name, err := s.nodeName(ctx, step)
	if err != nil {
		return err
	}
	victims := s.podsRunningOn(name)
	s.noteFault(trace.Fault{Kind: "node/" + string(step.Action), Object: "Node/" + name})
	if cure, ok := cures[step.Action]; ok {
		s.troubled[nodeTrouble{name, cure}] = true
	}
	delete(s.troubled, nodeTrouble{name, step.Action})

	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	switch step.Action {
	case NodeCordon, NodeUncordon:
		patch := fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, step.Action == NodeCordon)
		if err := s.client().Patch(ctx, node, client.RawPatch(types.MergePatchType, patch)); err != nil {
			return s.refused(err)
		}
		return s.stored(ctx, node)
	case NodeDelete:
		return s.deleteNode(ctx, node)
	case NodeReboot:
		delete(s.troubled, nodeTrouble{name, NodeUp})
		delete(s.troubled, nodeTrouble{name, NodeStartRuntime})
		if err := s.cluster.Node(ctx, name, kubeletfake.Reboot); err != nil {
			return err
		}
		return s.awaitPods(ctx, victims, func(before, now *corev1.Pod) bool {
			return !slices.Equal(runningContainers(before), runningContainers(now))
		})
	default:
		if err := s.cluster.Node(ctx, name, kubeletfake.NodeAction(step.Action)); err != nil {
			return err
		}
		return s.CatchUp(ctx)
	}
}

func (s *Session) deleteNode(ctx context.Context, node *corev1.Node) error {
	known := s.view.world.Get(schema.GroupKind{Kind: "Node"}, client.ObjectKeyFromObject(node))
	if known == nil {
		return s.failf("the fault never fired: Node/%s is gone already", node.Name)
	}
	if err := s.cluster.Node(ctx, node.Name, kubeletfake.Down); err != nil {
		return err
	}
	if err := s.client().Delete(ctx, node); err != nil {
		return s.refused(err)
	}
	return s.written(ctx, known)
}

func (s *Session) nodeName(ctx context.Context, step *Node) (string, error) {
	if step.Name != "" {
		return step.Name, nil
	}
	if step.Of != nil {
		return s.nodeOf(ctx, step.Of)
	}
	var all, curable []string
	for n := range s.spec.Nodes {
		name := runspec.NodeName(n + 1)
		all = append(all, name)
		if s.troubled[nodeTrouble{name, step.Action}] {
			curable = append(curable, name)
		}
	}
	if len(curable) > 0 {
		all = curable
	}
	if len(all) > 1 {
		return "", fmt.Errorf("the node could be any of %s: give its name, or of", strings.Join(all, ", "))
	}
	return all[0], nil
}

// nodeOf waits for a pod to be bound. The node of one that has gone is still known.
func (s *Session) nodeOf(ctx context.Context, selector *Selector) (name string, err error) {
	q, err := s.podQuery(selector)
	if err != nil {
		return "", err
	}
	bound, err := s.await(ctx, s.patience, func(*trace.Entry) (bool, error) {
		pod, err := s.only(q)
		if _, gone := s.view.find(q, s.Namespace()); pod == nil && len(gone) > 0 {
			pod = gone[len(gone)-1]
		}
		if pod != nil && pod.Pod() != nil {
			name = pod.Pod().Spec.NodeName
		}
		return name != "", err
	})
	if err == nil && !bound {
		err = s.failf("%s was on no node within %s", q, s.patience)
	}
	return name, err
}

func (s *Session) podsRunningOn(node string) (pods []*corev1.Pod) {
	for _, o := range s.view.world.List(schema.GroupKind{Kind: "Pod"}) {
		if pod := o.Pod(); pod.Spec.NodeName == node && !podfacts.Ended(pod) && len(runningContainers(pod)) > 0 {
			pods = append(pods, pod)
		}
	}
	return pods
}
