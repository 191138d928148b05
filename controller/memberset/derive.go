package memberset

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/controller/internal/kube"
)

// observation is what a pass saw of one member.
type observation struct {
	// pod is the set's pod of the member's name. Nil means that a live read found none.
	pod *corev1.Pod
	// node is nil if the pod has none yet, or if a live read found that it is gone.
	node *corev1.Node
	// view is nil if the database could not be asked.
	view *View
}

// observations are by member id. A member that could not be read has none, and keeps its status.
type observations map[string]observation

// notice is an Event to record once the status is saved.
type notice struct{ kind, reason, message string }

// derivation works out a set's next status. It reads and writes nothing else.
type derivation struct {
	set  *MemberSet
	seen observations
	cfg  Config
	now  time.Time

	status   Status
	notices  []notice
	restarts []Termination
	alarm    kube.Alarm
}

func derive(set *MemberSet, seen observations, cfg Config, now time.Time) *derivation {
	d := &derivation{set: set, seen: seen, cfg: cfg, now: now, status: *set.Status.DeepCopy()}
	d.status.Members = slices.DeleteFunc(d.status.Members, func(m Member) bool {
		s, looked := seen[m.ID]
		return m.Phase == ShuttingDown && looked && s.pod == nil
	})
	for i := range d.status.Members {
		m := &d.status.Members[i]
		if s, looked := seen[m.ID]; looked {
			d.follow(m, s)
			d.forgetTerminations(m, s)
		}
		if set.Spec.TopologyLabel == "" {
			m.Zone = ""
		}
	}
	d.plan()
	d.judgeReadiness()
	d.judgeScheduling()
	return d
}

func (d *derivation) read(m *Member, seen observation) reading {
	return read(seen.pod, d.set.Spec.group(m.Group))
}

func (d *derivation) notify(kind, reason, format string, args ...any) {
	d.notices = append(d.notices, notice{kind, reason, fmt.Sprintf(format, args...)})
}

// follow moves a member along with its pod.
func (d *derivation) follow(m *Member, seen observation) {
	switch {
	case m.Phase == None:
		m.Phase = Pending
	case m.PodUID == "" && seen.pod == nil:
	case m.PodUID == "":
		m.PodUID, m.Conditions = seen.pod.UID, nil
		if m.Phase == Pending {
			m.Phase = Created
		}
		d.inspect(m, seen)
	case seen.pod == nil || seen.pod.UID != m.PodUID:
		d.lose(m)
		d.afterLoss(m)
	default:
		d.inspect(m, seen)
	}
}

func (d *derivation) afterLoss(m *Member) {
	if m.Phase == Created {
		d.notify(corev1.EventTypeWarning, "PodGone", "Pod %s of member %s is gone", m.PodName, m.ID)
	}
	if m.Phase == Rotating || m.Phase == Upgrading || (m.Phase == Created && !d.failsTooOften(m)) {
		m.Phase = None
	}
}

func (d *derivation) judgeReadiness() {
	var unready []string
	for _, m := range d.status.Members {
		if !m.Conditions.IsTrue(Ready) {
			unready = append(unready, m.ID)
		}
	}
	if len(unready) > 0 {
		d.status.Conditions.set(Ready, false, "MembersNotReady", "Not ready: "+strings.Join(unready, ", "), d.now)
		return
	}
	d.status.Conditions.set(Ready, true, "MembersReady", "All members are ready", d.now)
}

func (d *derivation) judgeScheduling() {
	var overdue []string
	allScheduled := true
	for _, m := range d.status.Members {
		if m.Phase == Failed || m.Phase == ShuttingDown || m.Conditions.IsTrue(Scheduled) {
			continue
		}
		allScheduled = false
		pod := d.seen[m.ID].pod
		if pod != nil && pod.UID == m.PodUID && d.alarm.Due(pod.CreationTimestamp.Add(d.cfg.SchedulingTimeout.Duration), d.now) {
			overdue = append(overdue, pod.Name)
		}
	}
	if len(overdue) > 0 {
		message := fmt.Sprintf("Unscheduled for more than %s: %s", d.cfg.SchedulingTimeout.Duration, strings.Join(overdue, ", "))
		if d.status.Conditions.set(PodSchedulingFailure, true, "Unscheduled", message, d.now) {
			d.notify(corev1.EventTypeWarning, string(PodSchedulingFailure), "%s", message)
		}
	}
	if allScheduled && d.status.Conditions.IsTrue(PodSchedulingFailure) {
		d.status.Conditions.remove(PodSchedulingFailure)
		d.notify(corev1.EventTypeNormal, "PodsScheduled", "All pods are scheduled")
	}
}

// equal is several times cheaper than a semantic comparison, and most passes change nothing. It may
// rely on ==, since a derivation carries every unchanged time over as it is.
func (s *Status) equal(other *Status) bool {
	return s.MembersAdded == other.MembersAdded && slices.Equal(s.Conditions, other.Conditions) &&
		slices.EqualFunc(s.Members, other.Members, func(a, b Member) bool {
			lists := slices.Equal(a.Conditions, b.Conditions) && slices.Equal(a.RecentTerminations, b.RecentTerminations)
			a.Conditions, a.RecentTerminations, b.Conditions, b.RecentTerminations = nil, nil, nil, nil
			return lists && reflect.DeepEqual(a, b)
		})
}
