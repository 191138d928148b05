package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// derivation works out a workspace's next status from an observation, and touches nothing else.
type derivation struct {
	observation
	cfg   Config
	next  *Workspace // a copy of the workspace, which gets the new status
	alarm kube.Alarm
}

func derive(seen observation, cfg Config) *derivation {
	d := &derivation{observation: seen, cfg: cfg, next: seen.workspace.DeepCopy()}
	switch seen.workspace.Status.Phase {
	case "":
		d.enter(Pending)
	case Stopped:
	default:
		d.recordPod()
		d.retryRejectedPod()
		d.noteLostNode()
		d.judge()
		d.enter(d.phase())
		d.enforceTimeout()
	}
	return d
}

// maxMessage is the longest message that the CRD accepts in a condition.
const maxMessage = 32768

// set makes a condition True. One that is True already keeps its first cause.
func (d *derivation) set(condition, reason, message string) {
	if d.next.Is(condition) {
		return
	}
	d.put(condition, metav1.ConditionTrue, reason, message)
}

func (d *derivation) put(condition string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&d.next.Status.Conditions, metav1.Condition{
		Type:               condition,
		Status:             status,
		Reason:             reason,
		Message:            strings.ToValidUTF8(message[:min(len(message), maxMessage)], ""),
		LastTransitionTime: metav1.NewTime(d.now),
	})
}

func (d *derivation) recordPod() {
	if d.pod == nil {
		return
	}
	status, rt := &d.next.Status, &d.next.Status.Runtime
	if rt.PodUID == "" {
		rt.PodUID, rt.PodName = d.pod.UID, d.pod.Name
		status.PodStarts++
		status.NextPodAt = nil
		d.set(Deployed, "PodCreated", "")
		if d.next.Is(PodRejected) {
			d.put(PodRejected, metav1.ConditionFalse, "PodRecreated", "")
		}
	}
	rt.NodeName = d.nodeName
	rt.HostIP = cmp.Or(d.pod.Status.HostIP, rt.HostIP)
	rt.PodIP = cmp.Or(d.pod.Status.PodIP, rt.PodIP)
	rt.PodEnded = rt.PodEnded || podstatus.Ended(d.pod)
}

// retryRejectedPod forgets a pod that the kubelet refused, so that another can follow.
func (d *derivation) retryRejectedPod() {
	if d.pod == nil || !rejected(d.pod) || d.next.knownPhase() != Pending {
		return
	}
	d.set(PodRejected, "KubeletRejected", describe(d.pod.Status.Reason, d.pod.Status.Message))
	if d.next.Status.PodStarts > d.cfg.PodRetries {
		return
	}
	d.next.Status.Runtime = Runtime{}
	d.next.Status.NextPodAt = new(metav1.NewMicroTime(d.now.Add(d.cfg.PodRetryDelay.Duration)))
	d.leftovers = append(slices.Clip(d.leftovers), d.pod)
	d.pod, d.node, d.nodeName = nil, nil, ""
}

func (d *derivation) noteLostNode() {
	if d.nodeName == "" || d.node != nil {
		return
	}
	message := fmt.Sprintf("node %s was deleted", d.nodeName)
	d.set(NodeDisappeared, "NodeDeleted", message)
	if d.next.BackupOwed() {
		d.set(BackupFailure, NodeDisappeared, message+" before the backup was made")
	}
}

func (d *derivation) judge() {
	if v := d.verdict(); v.condition != "" {
		d.set(v.condition, v.reason, v.message)
	}
}

// podVanished reports whether the recorded pod no longer exists.
func (d *derivation) podVanished() bool {
	return d.pod == nil && d.next.Status.Runtime.PodUID != ""
}

// inMaintenance also sets the alarm for its end, since whatever it holds back must then go on.
func (d *derivation) inMaintenance() bool {
	return !d.alarm.Due(d.maintenanceEnd, d.now)
}

func (d *derivation) phase() Phase {
	w, pod := d.next, d.pod
	switch {
	case w.Status.Phase == Stopping && !w.BackupOwed():
		return Stopped
	case w.Status.Phase == Stopping, d.podVanished(), pod == nil && w.toEnd():
		return Stopping
	case pod == nil:
		return Pending
	case pod.DeletionTimestamp != nil:
		return Stopping
	case podstatus.Ended(pod):
		if w.Headless() && !w.toEnd() && d.inMaintenance() {
			return w.knownPhase()
		}
		return Stopping
	case pod.Status.Phase == corev1.PodUnknown:
		return Unknown
	default:
		return later(w.knownPhase(), d.progress())
	}
}

// progress is the phase that a live pod shows, whatever came before.
func (d *derivation) progress() Phase {
	if d.pod.Status.Phase == corev1.PodRunning {
		if podstatus.Container(d.pod, Container).Ready && d.next.Is(ContentReady) {
			return Running
		}
		return Initializing
	}
	_, creating := podstatus.WaitingFor(d.pod, podstatus.ContainerCreating, podstatus.ErrImagePull, podstatus.ImagePullBackOff)
	if creating {
		return Creating
	}
	return Pending
}

func later(a, b Phase) Phase {
	order := []Phase{Pending, Creating, Initializing, Running}
	if slices.Index(order, a) > slices.Index(order, b) {
		return a
	}
	return b
}

func (d *derivation) enter(phase Phase) {
	status, from := &d.next.Status, d.next.knownPhase()
	status.Phase, status.ResumePhase = phase, ""
	switch {
	case phase == Unknown:
		status.ResumePhase = from
	case status.Since == nil, phase != from && (from != Creating || phase != Initializing):
		status.Since = new(metav1.NewMicroTime(d.now))
	}
	if phase == Running {
		d.set(EverReady, "ContainerAndContentReady", "")
	}
}

// enforceTimeout judges the phase that this pass arrived at, so that a workspace which got on while
// the controller was away does not time out for that.
func (d *derivation) enforceTimeout() {
	w, limit := d.next, d.cfg.TimeoutOf(d.next)
	if limit == 0 || w.toEnd() && !w.stopping() || w.Status.Since == nil {
		return
	}
	if !d.alarm.Due(w.Status.Since.Add(limit), d.now) || d.inMaintenance() {
		return
	}
	d.set(Timeout, string(w.knownPhase()), fmt.Sprintf("timed out after %s in %s", limit, w.knownPhase()))
	if w.Status.Phase == Stopping && w.BackupOwed() {
		d.set(BackupFailure, Timeout, fmt.Sprintf("the node daemon gave no backup result within %s", limit))
		d.judge()
	}
}
