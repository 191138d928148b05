package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/podstatus"
)

// Exit codes that say nothing of the process: it was killed, or its node went down under it.
const (
	exitKilled  = 137
	exitUnknown = 255
)

// verdict is a condition to set: Failed or HeadlessTaskFailed. The zero value finds no fault.
type verdict struct{ condition, reason, message string }

func failure(reason, format string, args ...any) verdict {
	return verdict{Failed, reason, fmt.Sprintf(format, args...)}
}

// verdict returns the cause of failure that takes precedence.
func (d *derivation) verdict() verdict {
	w := d.next
	content := w.Condition(ContentReady)
	switch {
	case content.Status == metav1.ConditionFalse && content.Reason == InitializationFailure:
		return failure(InitializationFailure, "%s", cmp.Or(content.Message, "content initialization failed"))
	case w.Is(BackupFailure):
		return failure(BackupFailure, "%s", cmp.Or(w.Condition(BackupFailure).Message, "the backup failed"))
	case d.pod != nil && len(d.extras) > 0:
		return failure("MultiplePods", "the workspace has more than one pod: %s and %s", d.pod.Name, d.extras[0].Name)
	case d.pod != nil:
		return d.podVerdict()
	case d.podVanished() && !w.stopping() && !w.Status.Runtime.PodEnded:
		return failure("PodVanished", "pod %s vanished without being seen to stop", w.Status.Runtime.PodName)
	default:
		return verdict{}
	}
}

func (d *derivation) podVerdict() verdict {
	status := d.pod.Status
	if rejected(d.pod) {
		if d.next.stopping() {
			return verdict{}
		}
		return failure(PodRejected, "the kubelet rejected pod number %d: %s",
			d.next.Status.PodStarts, describe(status.Reason, status.Message))
	}
	if status.Phase == corev1.PodFailed && (status.Reason != "" || status.Message != "") {
		return failure("PodFailed", "%s", describe(status.Reason, status.Message))
	}
	if c, ok := podstatus.WaitingFor(d.pod, podstatus.ErrImagePull, podstatus.ImagePullBackOff); ok {
		return failure("ImagePullFailure", "cannot pull the image: %s", describe(c.State.Waiting.Reason, c.State.Waiting.Message))
	}
	for _, c := range podstatus.Containers(d.pod) {
		if end := podstatus.Termination(c); end != nil {
			if v := d.containerVerdict(c.Name, end); v.condition != "" {
				return v
			}
		}
	}
	return verdict{}
}

func (d *derivation) containerVerdict(name string, end *corev1.ContainerStateTerminated) verdict {
	message := strings.TrimSpace(end.Message)
	switch {
	case end.Reason == podstatus.OOMKilled: // No deletion causes this one.
		return failure(podstatus.OOMKilled, "container %s was OOMKilled, with exit code %d", name, end.ExitCode)
	case !podstatus.EndedBeforeDeletion(d.pod, end):
		return verdict{}
	case end.Reason == podstatus.ContainerStatusUnknown:
		return d.lostContainerVerdict(name)
	case message != "" && d.next.Headless() && name == Container && end.Reason != podstatus.StartError:
		return verdict{HeadlessTaskFailed, "TaskReportedFailure", lastLogRecord(message)}
	case message != "" && end.ExitCode != 0:
		return failure("ContainerFailed", "%s", lastLogRecord(message))
	case mayComeBack(end) && !podstatus.Ended(d.pod):
		return verdict{}
	case end.ExitCode != 0:
		return failure("ContainerFailed", "container %s ended with exit code %d", name, end.ExitCode)
	case name == Container && !d.next.Headless():
		return failure("ContainerCompleted",
			"container %s completed with exit code 0, but a regular workspace is not meant to finish", name)
	default:
		return verdict{}
	}
}

func mayComeBack(end *corev1.ContainerStateTerminated) bool {
	return end.ExitCode == exitKilled || end.ExitCode == exitUnknown
}

// lostContainerVerdict blames the node only if it shows trouble at the time. On a sound one the
// files are intact, and the workspace stops as usual.
func (d *derivation) lostContainerVerdict(name string) verdict {
	const lost = "container %s was lost (ContainerStatusUnknown, exit code 137), and node %s %s"
	switch {
	case d.next.stopping():
		return verdict{}
	case d.node == nil:
		return failure(podstatus.ContainerStatusUnknown, lost, name, d.nodeName, "is gone")
	case len(d.node.Spec.Taints) > 0:
		return failure(podstatus.ContainerStatusUnknown, lost, name, d.nodeName, "has the taint "+d.node.Spec.Taints[0].Key)
	default:
		return verdict{}
	}
}

// lastLogRecord returns the last JSON line of text that has a message, with its error, or else text.
// The kubelet keeps only the tail of a log, so the first line may be broken.
func lastLogRecord(text string) string {
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		var record struct {
			Message string          `json:"message"`
			Error   json.RawMessage `json:"error"`
		}
		if json.Unmarshal([]byte(line), &record) != nil || record.Message == "" {
			continue
		}
		var cause string
		if json.Unmarshal(record.Error, &cause) != nil {
			cause = string(record.Error) // A structured error stays as it was written.
		}
		return describe(record.Message, cause)
	}
	return text
}

// describe joins a summary and its detail, either of which may be empty.
func describe(summary, detail string) string {
	if summary == "" || detail == "" {
		return summary + detail
	}
	return summary + ": " + detail
}
