package membersettest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/internal/podstatus"
	"github.com/podsim/podsim/controller/internal/targetkit"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/properties"
)

// An exit is one end of a container, as the kubelet told of it.
type exit struct {
	container, id string
	code          int32
}

// A history is what has happened to one pod, and what the set has put on record of that.
type history struct {
	exits []exit
	// lost counts, by container, the runs that the runtime lost. They have no id to tell them apart.
	lost map[string]int
	// fatal says that the pod has shown a state which ends it without a second exit.
	fatal bool
	// runsOnce says that the pod ends with its first exit.
	runsOnce bool
	recorded []ms.Termination
}

func (h *history) note(was, pod *corev1.Pod) {
	h.runsOnce = pod.Spec.RestartPolicy == corev1.RestartPolicyNever
	restarts := pod.Spec.RestartPolicy == corev1.RestartPolicyAlways && pod.DeletionTimestamp == nil
	for _, c := range podstatus.Containers(pod) {
		for _, end := range []*corev1.ContainerStateTerminated{c.LastTerminationState.Terminated, c.State.Terminated} {
			if end == nil || (end.ExitCode == 0 && (c.Name == ms.VersionCheckContainer || c.Name == ms.UpgradeContainer)) {
				continue
			}
			if e := (exit{c.Name, end.ContainerID, end.ExitCode}); !slices.Contains(h.exits, e) {
				h.exits = append(h.exits, e)
			}
			h.fatal = h.fatal || !restarts || end.ExitCode == ms.UpgradeRequiredCode
		}
		if isLost(c) && !wasLost(was, c) {
			h.lost[c.Name]++
		}
		h.fatal = h.fatal || (c.State.Waiting != nil && c.State.Waiting.Reason == podstatus.CrashLoopBackOff)
	}
}

func isLost(c corev1.ContainerStatus) bool {
	lost := func(end *corev1.ContainerStateTerminated) bool { return end != nil && end.FinishedAt.IsZero() }
	return lost(c.State.Terminated) || lost(c.LastTerminationState.Terminated)
}

// wasLost reports whether an earlier version of the pod showed the same run of the container as lost.
func wasLost(was *corev1.Pod, c corev1.ContainerStatus) bool {
	if was == nil {
		return false
	}
	earlier := podstatus.Container(was, c.Name)
	return isLost(earlier) && earlier.RestartCount >= c.RestartCount
}

// admit checks a new record against what happened. over says that the pod has ended or is gone.
func (h *history) admit(t ms.Termination, over bool) error {
	alike := 0
	for _, earlier := range h.recorded {
		if earlier.Container == t.Container && earlier.Run == t.Run {
			return fmt.Errorf("has the end of %q counted twice", t.Container)
		}
		if h.runsOnce && (earlier.Container == "" || t.Container == "") {
			return errors.New("has one end counted twice: for a container, and for its pod")
		}
		if earlier.Container == t.Container && earlier.Reason == t.Reason {
			alike++
		}
	}
	h.recorded = append(h.recorded, t)
	switch {
	case t.Container == "" && !over:
		return fmt.Errorf("is charged with %s, but its pod is there and has not ended", t.Reason)
	case t.Container == "", slices.Contains(h.exits, exit{t.Container, t.Run, t.ExitCode}):
		return nil
	case t.Reason == podstatus.ContainerStatusUnknown && alike < h.lost[t.Container]:
		return nil
	}
	return fmt.Errorf("is charged with an exit of %s, code %d, that did not happen or was counted before", t.Container, t.ExitCode)
}

type histories map[types.UID]*history

func (hs histories) of(pod types.UID) *history {
	if hs[pod] == nil {
		hs[pod] = &history{lost: map[string]int{}}
	}
	return hs[pod]
}

func failureHasCause() properties.Check {
	pods := histories{}
	judge := eachWritten(pods.judge)
	return func(s *properties.State) error {
		if was, pod := s.PodChange(); pod != nil {
			pods.of(pod.UID).note(was, pod)
		}
		return judge(s)
	}
}

func (hs histories) judge(s *properties.State, was, is *ms.Member) error {
	over := func(uid types.UID) bool {
		pod, exists := s.World.Last(uid)
		return !exists || podstatus.Ended(pod.Pod())
	}
	old := slices.Clone(was.RecentTerminations)
	for _, t := range is.RecentTerminations {
		if i := slices.IndexFunc(old, func(o ms.Termination) bool {
			return o.PodUID == t.PodUID && o.Container == t.Container && o.Run == t.Run
		}); i >= 0 {
			old = slices.Delete(old, i, i+1)
		} else if err := hs.of(t.PodUID).admit(t, over(t.PodUID)); err != nil {
			return err
		}
	}
	if pod := endedPod(was, is); pod != "" && !over(pod) && !hs.of(pod).fatal && len(hs.of(pod).recorded) < 2 {
		return errors.New("is Terminated, but its pod is alive and has not exited twice")
	}
	limit, _ := strconv.Atoi(s.Option("failureLimit"))
	if is.Phase == ms.Failed && was.Phase != ms.Failed && len(is.RecentTerminations) < limit {
		return fmt.Errorf("is Failed after only %d terminations", len(is.RecentTerminations))
	}
	return nil
}

// endedPod returns the pod for which a write made the member Terminated, if it did.
func endedPod(was, is *ms.Member) types.UID {
	switch {
	case !is.Conditions.IsTrue(ms.Terminated):
		return ""
	case is.PodUID != "" && is.PodUID != was.PodUID:
		return is.PodUID
	case !was.Conditions.IsTrue(ms.Terminated):
		return was.PodUID
	}
	return ""
}

func failureIsReported() properties.Check {
	deadlines := map[string]*properties.Deadline{} // by member
	uncharged := eachWritten(chargedIfTerminated)
	overdue := eachMember(func(s *properties.State, m *ms.Member) error {
		if deadlines[m.ID] == nil {
			deadlines[m.ID] = &properties.Deadline{}
		}
		var wrong error
		if what := unreported(s, m); what != "" {
			wrong = fmt.Errorf("did not report that its pod %s", what)
		}
		return deadlines[m.ID].Check(s, targetkit.QuickResponseTime, wrong)
	})
	return func(s *properties.State) error { return errors.Join(overdue(s), uncharged(s)) }
}

// unreported says what the member's pod shows that its status does not, or returns "".
func unreported(s *properties.State, m *ms.Member) string {
	if m.PodUID == "" || m.Conditions.IsTrue(ms.Terminated) {
		return ""
	}
	pod := podOf(s, m)
	if what := death(pod); what != "" || m.Phase != ms.Created {
		return what
	}
	end := podstatus.Termination(podstatus.Container(pod, ms.ServerContainer))
	if end == nil || end.FinishedAt.IsZero() || s.Now().Sub(end.FinishedAt.Time) > targetkit.DurationOption(s, "retention")-time.Minute ||
		slices.ContainsFunc(m.RecentTerminations, func(t ms.Termination) bool { return t.Run == end.ContainerID }) {
		return ""
	}
	return fmt.Sprintf("had its server exit with code %d", end.ExitCode)
}

// chargedIfTerminated passes over a pod so old that its end may be past keeping.
func chargedIfTerminated(s *properties.State, was, is *ms.Member) error {
	uid := endedPod(was, is)
	if uid == "" || (was.Phase != ms.Created && was.Phase != ms.Pending) {
		return nil
	}
	pod, _ := s.World.Last(uid)
	recent := pod != nil && s.Now().Sub(pod.Meta().CreationTimestamp.Time) < targetkit.DurationOption(s, "retention")
	if recent && !slices.ContainsFunc(is.RecentTerminations, func(t ms.Termination) bool { return t.PodUID == uid }) {
		return errors.New("is Terminated, with no termination on record")
	}
	return nil
}
