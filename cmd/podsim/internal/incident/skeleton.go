package incident

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/scenarios"
)

// skeleton copies the few fields that shape a status. It names what it keeps rather than what it
// drops, so that no environment, argument, header or annotation can carry a secret into the scenario.
func skeleton(pod *corev1.Pod) *corev1.Pod {
	bare := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Labels: maps.Clone(pod.Labels), Finalizers: slices.Clone(pod.Finalizers)},
		Spec: corev1.PodSpec{
			RestartPolicy: restartPolicy(pod), ReadinessGates: pod.Spec.ReadinessGates, SchedulingGates: pod.Spec.SchedulingGates,
			InitContainers: bareContainers(pod.Spec.InitContainers), Containers: bareContainers(pod.Spec.Containers),
		},
	}
	if grace := pod.Spec.TerminationGracePeriodSeconds; grace != nil && *grace != corev1.DefaultTerminationGracePeriodSeconds {
		bare.Spec.TerminationGracePeriodSeconds = ptr.To(min(*grace, int64(longestKept.Seconds())))
	}
	return bare
}

func bareContainers(containers []corev1.Container) (bare []corev1.Container) {
	for _, c := range containers {
		b := corev1.Container{
			Name: c.Name, Image: c.Image, RestartPolicy: c.RestartPolicy, RestartPolicyRules: c.RestartPolicyRules,
			StartupProbe: bareProbe(c.StartupProbe), ReadinessProbe: bareProbe(c.ReadinessProbe), LivenessProbe: bareProbe(c.LivenessProbe),
		}
		bare = append(bare, b)
	}
	return bare
}

// bareProbe keeps a probe's timing, less the defaults. What it answers is scripted.
func bareProbe(probe *corev1.Probe) *corev1.Probe {
	if probe == nil {
		return nil
	}
	const defaultPeriod, defaultFailures = 10, 3
	unless := func(value, byDefault int32) int32 {
		if value == byDefault {
			return 0
		}
		return value
	}
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{Exec: placeholderCommand()},
		InitialDelaySeconds: probe.InitialDelaySeconds, PeriodSeconds: unless(probe.PeriodSeconds, defaultPeriod),
		SuccessThreshold: unless(probe.SuccessThreshold, 1), FailureThreshold: unless(probe.FailureThreshold, defaultFailures),
	}
}

func placeholderCommand() *corev1.ExecAction { return &corev1.ExecAction{Command: []string{"true"}} }

// manifestOf is a pod as one would write it, without the empty parts that its Go type brings along.
func manifestOf(pod *corev1.Pod) (scenarios.Fields, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	dropEmpty(fields)
	return fields, err
}

func dropEmpty(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			dropEmpty(inner)
			if fields, isMap := inner.(map[string]any); inner == nil || isMap && len(fields) == 0 {
				delete(value, key)
			}
		}
	case []any:
		for _, item := range value {
			dropEmpty(item)
		}
	}
}
