package kubeletfake

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// pod is one pod, told from others of the same name by its UID.
type pod struct {
	task
	api    *corev1.Pod
	script PodScript
	gone   bool
	retry  retry
	// node and machine are nil until it is bound.
	node    *node
	machine *machine.Pod
}

func keyOf(api *corev1.Pod) types.NamespacedName {
	return types.NamespacedName{Namespace: api.Namespace, Name: api.Name}
}

// supersedes reports whether an object is newer than one seen before. Without versions, as on a fake
// clientset, the later to arrive is.
func supersedes(object, seen metav1.Object) bool {
	order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), seen.GetResourceVersion())
	return err != nil || order > 0
}

func (k *Kubelet) observePod(api *corev1.Pod, deleted bool) {
	p := k.pods[keyOf(api)]
	if p != nil && p.api.UID != api.UID {
		if deleted || !supersedes(api, p.api) {
			return
		}
		k.forget(p)
		p = nil
	}
	foreign := api.Spec.NodeName != "" && k.nodes[api.Spec.NodeName] == nil
	switch {
	case deleted || foreign:
		if p != nil {
			k.update(p, api)
			k.forget(p)
		}
	case p == nil:
		p = &pod{api: api, script: k.matcher.Next(api)}
		p.task = k.newTask(func(ctx context.Context) error { return k.stepPod(ctx, p) })
		k.pods[keyOf(api)] = p
		k.place(p)
	case p.machine != nil && api.ResourceVersion != "" && api.ResourceVersion == p.api.ResourceVersion:
		// The answer to a write brought this version first. The caller keeps its copy anyway, so ours can go.
		p.api = api
		p.machine.Share(api)
	default:
		k.update(p, api)
	}
}

func (k *Kubelet) update(p *pod, api *corev1.Pod) {
	if p.gone || !supersedes(api, p.api) {
		return
	}
	p.api = api
	if p.machine == nil {
		k.place(p)
		return
	}
	p.machine.Update(time.Now(), api)
	k.schedulePod(p)
}

// place gives a pod its machine, once it is bound to a served node.
func (k *Kubelet) place(p *pod) {
	if n := k.nodes[p.api.Spec.NodeName]; n != nil {
		id := fnv.New64a()
		_, _ = fmt.Fprint(id, keyOf(p.api), p.api.UID, p.order, p.api.Status.StartTime != nil)
		now := time.Now()
		p.node, n.pods[p] = n, struct{}{}
		p.machine = machine.NewPod(now, p.api, machine.Config{
			Node: &n.shared, Script: p.script, Vary: k.options.Vary, Fast: k.options.Fast,
			Reject: p.script.Reject, RejectMessage: p.script.RejectMessage, Sandbox: p.script.Sandbox,
			Release: k.options.Kubernetes,
			Rand:    rand.New(rand.NewPCG(k.options.Seed, id.Sum64())), //nolint:gosec // It must replay from the seed.
		})
		p.machine.SetRuntimeDown(now, n.runtimeDown)
		if !n.down {
			p.machine.StartKubelet(now, max(0, n.servesAt.Sub(now)))
		}
		k.scheduleEvictions(n)
	}
	k.schedulePod(p)
}

// remove ends a pod that the API no longer has. It stays known until its deletion is observed, so
// that events from before do not bring it back.
func (k *Kubelet) remove(p *pod) {
	if p.machine != nil && !p.gone {
		p.machine.Remove(time.Now())
	}
	p.gone = true
	k.schedulePod(p)
}

func (k *Kubelet) forget(p *pod) {
	delete(k.pods, keyOf(p.api))
	k.remove(p)
}

func (k *Kubelet) needsBinding(p *pod) bool {
	return k.options.Bind && !p.gone && p.api.Spec.NodeName == "" && p.api.DeletionTimestamp == nil && len(p.api.Spec.SchedulingGates) == 0
}

func (k *Kubelet) schedulePod(p *pod) {
	var at time.Time
	asks := k.needsBinding(p)
	if m := p.machine; m != nil {
		at, _ = m.Due()
		asks = m.HasEvents() || !m.Requests().None()
		if !asks && m.Over() {
			delete(p.node.pods, p)
		}
	}
	if asks {
		due := time.Now()
		if p.retry.at.After(due) {
			due = p.retry.at
		}
		at = earliest(at, due)
	}
	k.schedule(&k.work, &p.task, at)
}

// stepPod runs the machine until it has something for the API, and then makes the calls.
func (k *Kubelet) stepPod(ctx context.Context, p *pod) error {
	var err error
	if m := p.machine; m != nil {
		for now := time.Now(); ; {
			if at, ok := m.Due(); !ok || at.After(now) {
				break
			}
			if m.Advance(); !m.Requests().None() {
				break
			}
		}
		// Events go first: controllers read them to explain the status that follows.
		lost := k.recordEvents(ctx, p)
		err = k.serve(ctx, p)
		p.retry.note(err)
		err = errors.Join(lost, err)
		if why := m.TakeUnmodelled(); why != "" {
			err = errors.Join(fmt.Errorf("%w: %s", ErrNotModelled, why), err)
		}
	} else if k.needsBinding(p) {
		err = k.bind(ctx, p)
		p.retry.note(err)
	}
	k.schedulePod(p)
	if err != nil {
		return fmt.Errorf("pod %s: %w", keyOf(p.api), err)
	}
	return nil
}

// Inject makes a cause happen now to a container of the pod, which is told by its UID. With no
// container named, it takes the first that runs. It returns [ErrNotRunning] until the pod's status
// shows that container running. It works on a node that is down, where the effect shows later.
func (k *Kubelet) Inject(_ context.Context, api *corev1.Pod, container string, c Cause) error {
	if spec, _ := findContainer(api, container); spec == nil && container != "" {
		return fmt.Errorf("pod %s has no container %q", keyOf(api), container)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.err != nil {
		return k.err
	}
	p := k.pods[keyOf(api)]
	if p == nil || p.api.UID != api.UID || p.machine == nil || p.gone {
		return fmt.Errorf("pod %s: %w", keyOf(api), ErrNotRunning)
	}
	target, ok := p.machine.Running(time.Now(), container)
	if !ok {
		return fmt.Errorf("pod %s: %w", keyOf(api), ErrNotRunning)
	}
	defer k.schedulePod(p)
	return c.applyTo(target)
}
