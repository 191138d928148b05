package standin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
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
	var best []*scheduledPod
	for _, h := range s.ring {
		m := f.check(h)
		why.add(m.reasons...)
		if !m.curable {
			whyNotPreempt.add("Preemption is not helpful for scheduling")
			continue
		}
		victims, reasons := f.victimsOn(h)
		whyNotPreempt.add(reasons...)
		if len(victims) > 0 && (best == nil || compareHarm(victims, best) < 0) {
			best = victims
		}
	}
	message := s.unavailable(why.String())
	const postFilter = " no new claims to deallocate, preemption: "
	switch nominated := s.hosts[f.pod.Status.NominatedNodeName]; {
	case ptr.Deref(f.pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever:
		message += postFilter + "not eligible due to preemptionPolicy=Never."
	case nominated != nil && nominated.node != nil && f.check(nominated).curable && f.victimsLeaving(nominated):
		f.nominated = nominated
		message += postFilter + "not eligible due to a terminating pod on the nominated node."
	case best == nil:
		message += postFilter + s.unavailable(whyNotPreempt.String())
	default:
		f.nominated = best[0].host
		if err := s.preempt(ctx, f.pod, best); err != nil {
			return err
		}
	}
	return s.reject(ctx, f.scheduledPod, message)
}

// victimsOn returns the fewest and least important pods that have to leave h, or why none would help.
func (f *search) victimsOn(h *host) (victims []*scheduledPod, reasons []string) {
	var lower []*scheduledPod
	for _, t := range h.scheduled {
		if t.priority < f.priority {
			lower = append(lower, t)
		}
	}
	if len(lower) == 0 {
		return nil, []string{"No preemption victims found for incoming pod"}
	}
	slices.SortFunc(lower, queueOrder)
	for _, t := range lower {
		h.remove(t)
	}
	reasons = f.check(h).reasons
	for _, t := range lower {
		h.add(t)
		if len(reasons) == 0 && !f.check(h).fits() {
			h.remove(t)
			victims = append(victims, t)
		}
	}
	for _, t := range victims {
		h.add(t)
	}
	return victims, reasons
}

// compareHarm ranks two sets of victims, each with its most important pod first.
func compareHarm(a, b []*scheduledPod) int {
	return cmp.Or(cmp.Compare(a[0].priority, b[0].priority), cmp.Compare(len(a), len(b)))
}

func (f *search) victimsLeaving(h *host) bool {
	for _, t := range h.scheduled {
		if t.priority < f.priority && f.terminating(t.pod) {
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
