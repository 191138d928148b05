package memberset

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// inspect brings a member's conditions in line with its pod.
func (d *derivation) inspect(m *Member, seen observation) {
	r := d.read(m, seen)
	d.mark(m, Scheduled, r.Spec.NodeName != "")
	if r.DeletionTimestamp != nil {
		d.mark(m, Terminating, true)
	}
	if end := r.initFailure(UpgradeContainer); end != nil {
		m.Conditions.set(UpgradeFailed, true, end.Reason, fmt.Sprintf("The upgrade exited with code %d", end.ExitCode), d.now)
	} else if podstatus.Is(r.Pod, corev1.PodInitialized) {
		m.Conditions.remove(UpgradeFailed)
	}
	m.Upgrade = m.Upgrade || r.needsUpgrade()
	if !m.Conditions.IsTrue(Terminated) {
		d.inspectEnd(m, r)
	}
	d.inspectReadiness(m, r, seen.node)
	d.inspectPlacement(m, r, seen.node)
	if seen.view != nil {
		d.mark(m, Reachable, seen.view.Reachable)
		d.mark(m, MemberMaintenanceMode, seen.view.Maintenance)
	}
}

// inspectEnd charges terminations only in Created: in the other phases the pod is meant to go.
func (d *derivation) inspectEnd(m *Member, r reading) {
	end := r.ending()
	if m.Phase == Created {
		if crashing := d.recordExits(m, r); crashing != "" && end == nil {
			end = &ending{ReasonFailed, fmt.Sprintf("Container %s exited twice within %s", crashing, d.cfg.CrashWindow.Duration)}
		}
		if podstatus.Ended(r.Pod) && r.describeExit() == "" {
			d.recordPodEnd(m, cmp.Or(r.Status.Reason, podstatus.Condition(r.Pod, corev1.DisruptionTarget).Reason))
		}
	}
	// The kubelet would only repeat the check; the upgrade needs a new pod.
	if end == nil && r.needsUpgrade() {
		end = &ending{ReasonFailed, r.describeExit()}
	}
	if end != nil {
		m.Conditions.set(Terminated, true, end.reason, end.message, d.now)
	}
}

func (d *derivation) inspectReadiness(m *Member, r reading, node *corev1.Node) {
	alive := !m.Conditions.IsTrue(Terminated)
	serving := alive && r.coreReady()
	ready := serving && podstatus.Is(r.Pod, corev1.PodReady)
	d.mark(m, Active, r.serverRuns() && ptr.Deref(r.server().Started, false))
	d.markService(m, ready, serving)
	if !ready {
		return
	}
	d.mark(m, Started, true)
	m.Initialized, m.Upgrade = true, false
	if m.Phase == Created {
		m.ReadyImage = m.Image
	}
	if node != nil {
		m.Zone = node.Labels[d.set.Spec.TopologyLabel]
	}
}

func (d *derivation) inspectPlacement(m *Member, r reading, node *corev1.Node) {
	if node != nil {
		m.Architecture = node.Labels[corev1.LabelArchStable]
	}
	asked, allowed := cmp.Or(r.Annotations[ArchitectureAnnotation], d.set.Annotations[ArchitectureAnnotation]), d.set.Spec.Architectures
	switch {
	case asked != "" && len(allowed) > 0 && !slices.Contains(allowed, asked):
		m.Conditions.set(ArchitectureMismatch, true, "NotAllowed", fmt.Sprintf("The spec does not allow %s", asked), d.now)
	case asked != "" && m.Architecture != "" && asked != m.Architecture:
		m.Conditions.set(ArchitectureMismatch, true, "Differs", fmt.Sprintf("The member runs on %s, not %s", m.Architecture, asked), d.now)
	default:
		m.Conditions.remove(ArchitectureMismatch)
	}
}

// lose notes that the member's pod has gone, or is another one now.
func (d *derivation) lose(m *Member) {
	if !m.Conditions.IsTrue(Terminated) {
		m.Conditions.set(Terminated, true, ReasonPodGone, "The pod is gone", d.now)
		if m.Phase == Created {
			d.recordPodEnd(m, ReasonPodGone)
		}
	}
	d.markService(m, false, false)
	d.mark(m, Active, false)
	d.mark(m, Reachable, false)
	m.Conditions.remove(Terminating)
	m.PodUID = ""
}

func (d *derivation) markService(m *Member, ready, serving bool) {
	d.mark(m, Ready, ready)
	d.mark(m, Serving, serving)
}

// mark sets a condition that needs no explanation.
func (d *derivation) mark(m *Member, kind ConditionType, holds bool) {
	m.Conditions.set(kind, holds, "", "", d.now)
}
