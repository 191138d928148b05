package standin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

// tally counts the nodes that gave each reason.
type tally map[string]int

func (t tally) add(reasons ...string) {
	for _, reason := range reasons {
		t[reason]++
	}
}

func (t tally) String() string {
	var parts []string
	for reason, n := range t {
		parts = append(parts, fmt.Sprint(n, " ", reason))
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func (s *scheduler) unavailable(why string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", len(s.ring), why)
}

// preemptOrReject deals with a pod that fits nowhere as things stand.
func (s *scheduler) preemptOrReject(ctx context.Context, f *search) error {
	why, whyNotPreempt := tally{}, tally{}
	var best harm
	for _, h := range s.ring {
		m := f.check(h)
		why.add(m.reasons...)
		if !m.curable {
			whyNotPreempt.add("Preemption is not helpful for scheduling")
			continue
		}
		victims, reasons := f.victimsOn(h)
		whyNotPreempt.add(reasons...)
		if len(victims.pods) > 0 && (best.pods == nil || victims.compare(best) < 0) {
			best = victims
		}
	}
	message, postFilter := s.unavailable(cmp.Or(f.classMissing, why.String())), " no new claims to deallocate, preemption: "
	switch {
	case s.plane.clients.Release.Has(release.ShortSchedulingMessages):
		postFilter = " preemption: "
	case len(f.pod.Spec.ResourceClaims) > 0 && f.classMissing == "":
		postFilter = " still not schedulable, preemption: "
	}
	switch nominated := s.hosts[f.pod.Status.NominatedNodeName]; {
	case ptr.Deref(f.pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever:
		message += postFilter + "not eligible due to preemptionPolicy=Never."
	case nominated != nil && nominated.node != nil && f.check(nominated).curable && f.victimsLeaving(nominated):
		f.nominated = nominated
		message += postFilter + "not eligible due to a terminating pod on the nominated node."
	case best.pods == nil:
		message += postFilter + s.unavailable(whyNotPreempt.String())
	default:
		f.nominated = best.pods[0].host
		if err := s.preempt(ctx, f.pod, best.pods); err != nil {
			return err
		}
	}
	return s.reject(ctx, f.scheduledPod, message)
}

// harm is what preemption would do on one host.
type harm struct {
	pods []*scheduledPod // the most important first
	// overBudget counts those that a PodDisruptionBudget does not allow to go.
	overBudget int
}

func (a harm) compare(b harm) int {
	priorities := func(h harm) (sum int64) {
		for _, t := range h.pods {
			sum += int64(t.priority) + 1<<31
		}
		return sum
	}
	return cmp.Or(cmp.Compare(a.overBudget, b.overBudget), cmp.Compare(a.pods[0].priority, b.pods[0].priority),
		cmp.Compare(priorities(a), priorities(b)), cmp.Compare(len(a.pods), len(b.pods)),
		startOf(b.pods[0].pod).Compare(startOf(a.pods[0].pod)))
}

func startOf(pod *corev1.Pod) time.Time {
	if pod.Status.StartTime == nil {
		return time.Now()
	}
	return pod.Status.StartTime.Time
}

// byImportance puts the higher priority first, and then the pod that has run for longer.
func byImportance(a, b *scheduledPod) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), startOf(a.pod).Compare(startOf(b.pod)), queueOrder(a, b))
}

// victimsOn returns the fewest and least important pods that have to leave h, or why none would help.
func (f *search) victimsOn(h *host) (victims harm, reasons []string) {
	var lower []*scheduledPod
	for _, t := range h.scheduled {
		if t.priority < f.priority {
			lower = append(lower, t)
		}
	}
	if len(lower) == 0 {
		return harm{}, []string{"No preemption victims found for incoming pod"}
	}
	slices.SortFunc(lower, byImportance)
	for _, t := range lower {
		h.remove(t)
	}
	reasons = f.check(h).reasons
	protected, others := f.splitByBudget(lower)
	for i, t := range slices.Concat(protected, others) {
		h.add(t)
		if len(reasons) == 0 && !f.check(h).fits() {
			h.remove(t)
			if victims.pods = append(victims.pods, t); i < len(protected) {
				victims.overBudget++
			}
		}
	}
	for _, t := range victims.pods {
		h.add(t)
	}
	slices.SortFunc(victims.pods, byImportance)
	return victims, reasons
}

// splitByBudget sets apart the pods that would overdraw a PodDisruptionBudget if all went, in order.
func (w *world) splitByBudget(pods []*scheduledPod) (protected, others []*scheduledPod) {
	spent := map[*policyv1.PodDisruptionBudget]int32{}
	for _, t := range pods {
		overdraws := false
		for _, budget := range list[*policyv1.PodDisruptionBudget](w, t.pod.Namespace) {
			_, counted := budget.Status.DisruptedPods[t.pod.Name]
			if selector := selectorOf(budget.Spec.Selector); !counted && !selector.Empty() && selector.Matches(labels.Set(t.pod.Labels)) {
				spent[budget]++
				overdraws = overdraws || spent[budget] > budget.Status.DisruptionsAllowed
			}
		}
		if overdraws {
			protected = append(protected, t)
		} else {
			others = append(others, t)
		}
	}
	return protected, others
}

func (f *search) victimsLeaving(h *host) bool {
	for _, t := range h.scheduled {
		if c := podCondition(t.pod, corev1.DisruptionTarget); t.priority < f.priority && f.terminating(t.pod) &&
			c != nil && c.Reason == corev1.PodReasonPreemptionByScheduler {
			return true
		}
	}
	return false
}

func (s *scheduler) preempt(ctx context.Context, by *corev1.Pod, victims []*scheduledPod) error {
	for _, victim := range victims {
		if s.terminating(victim.pod) {
			continue
		}
		message := corev1.DefaultSchedulerName + ": preempting to accommodate a higher priority pod"
		if err := s.disrupt(ctx, victim.pod, corev1.PodReasonPreemptionByScheduler, message); err != nil {
			return err
		}
		s.note(ctx, victim.pod, "Preempted", "Preempted by pod %s on node %s", by.UID, victim.host.name)
	}
	return nil
}
