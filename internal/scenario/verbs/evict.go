package verbs

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Evict evicts a pod.
type Evict struct {
	Container
	By      Evictor                  `json:"by,omitempty"` // default ByAPI
	Outcome kubeletfake.EvictOutcome `json:"outcome,omitempty"`
}

// An Evictor is who evicts a pod.
type Evictor string

// Who can evict a pod.
const (
	ByAPI        Evictor = "api"
	ByPreemption Evictor = "preemption"
	ByKubelet    Evictor = "kubelet"
)

// Values lists the valid values.
func (Evictor) Values() []string { return []string{"api", "preemption", "kubelet"} }

func init() {
	define(verb[Evict]{
		name: "evict", help: "Evicts a pod.",
		container: func(e *Evict) *Container { return &e.Container },
		check: func(c Checker, at yamlfile.Path, e *Evict) {
			c.Need(e.Outcome == "" || e.By == ByKubelet, at.To("outcome"), `"outcome" needs "by: kubelet"`)
		},
		unavailable: func(e *Evict, backend runspec.Capabilities) string {
			if e.By == ByPreemption && backend.RealNodes {
				return "a real scheduler cannot be told which pod to preempt: apply a pod of higher priority instead"
			}
			return ""
		},
		play:   playEvict,
		faults: evictFaults,
	})
}

func evictFaults(k *Knowledge) []Fault {
	byKubelet := func(d Dice) Step {
		evict := Evict{By: ByKubelet}
		if !k.Brief { // only the fake kubelet can be told how its race ends
			evict.Outcome = Choose(d, "outcome", "", kubeletfake.EvictUnknown, kubeletfake.EvictSucceeded)
		}
		return Step{Evict: &evict}
	}
	return []Fault{
		{Name: "evict/api", Weight: 1, SoakWeight: 15, Aim: AtPod, Draw: always(Step{Evict: &Evict{By: ByAPI}})},
		{Name: "evict/preemption", Weight: 1, Aim: AtPod, Draw: always(Step{Evict: &Evict{By: ByPreemption}})},
		{Name: "evict/kubelet", Weight: 1, SoakWeight: 8, Aim: AtPod, Draw: drawing(byKubelet)},
	}
}

func playEvict(ctx context.Context, r *Run, e *Evict) error {
	by := cmp.Or(e.By, ByAPI)
	fault := trace.Fault{Kind: "evict/" + string(by), Detail: string(e.Outcome)}
	if by == ByKubelet {
		return r.strike(ctx, strike{at: e.Container, cause: kubeletfake.Evict{Outcome: e.Outcome}, fault: fault, wholePod: true})
	}
	target, err := r.startedPod(ctx, e.Pod)
	if err != nil {
		return err
	}
	fault.Object, fault.UID = target.String(), target.Meta().UID
	r.record(fault)
	pod := target.Pod().DeepCopy()
	err = r.write(ctx, func() error {
		if by == ByPreemption {
			return r.preempt(ctx, pod)
		}
		return r.client().SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})
	})
	if apierrors.IsTooManyRequests(err) {
		return r.failf("the fault never fired: %v", err)
	} else if err != nil {
		return r.refused(err)
	}
	return r.awaitPods(ctx, []*corev1.Pod{target.Pod()}, func(_, now *corev1.Pod) bool {
		return podfacts.Condition(now, corev1.DisruptionTarget).Status == corev1.ConditionTrue || now.DeletionTimestamp != nil
	})
}

// preempt makes the two writes of a scheduler that has picked its victim.
func (r *Run) preempt(ctx context.Context, pod *corev1.Pod) error {
	marked := pod.DeepCopy()
	marked.Status.Conditions = append(
		slices.DeleteFunc(marked.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget }),
		corev1.PodCondition{
			Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, ObservedGeneration: pod.Generation,
			Reason: corev1.PodReasonPreemptionByScheduler, LastTransitionTime: metav1.Now(),
			Message: pod.Spec.SchedulerName + ": preempting to accommodate a higher priority pod",
		})
	if err := r.client().Status().Patch(ctx, marked, client.StrategicMergeFrom(pod)); err != nil {
		return err
	}
	return r.client().Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
}

// startedPod waits for a pod that runs a container, or that shows why it does not.
func (r *Run) startedPod(ctx context.Context, selector *Selector) (target *trace.Object, err error) {
	q, err := r.Scope.PodQuery(selector)
	if err != nil {
		return nil, err
	}
	started, err := r.Reader.Await(ctx, r.Patience, func(*trace.Entry) (bool, error) {
		if target, err = r.Scope.Only(q); target == nil || target.Pod() == nil || podfacts.Ended(target.Pod()) {
			return false, err
		}
		return slices.ContainsFunc(podfacts.Containers(target.Pod()), func(c corev1.ContainerStatus) bool {
			waiting := c.State.Waiting
			return waiting == nil || waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing"
		}), nil
	})
	if err == nil && !started {
		err = r.noContainer(q, target)
	}
	return target, err
}
