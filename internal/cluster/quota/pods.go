package quota

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	arithmetic "k8s.io/apiserver/pkg/quota/v1"

	"github.com/podsim/podsim/internal/podresources"
)

const (
	requestsPrefix = corev1.DefaultResourceRequestsPrefix
	limitsPrefix   = "limits."
)

func isCompute(name string) bool {
	return name == "cpu" || name == "memory" || name == "ephemeral-storage"
}

func isHugePages(name string) bool { return strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) }

func isExtended(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix)
}

func measuresPods(entry string) bool {
	if limited, isLimit := strings.CutPrefix(entry, limitsPrefix); isLimit {
		return isCompute(limited)
	}
	name, isRequest := strings.CutPrefix(entry, requestsPrefix)
	return isCompute(name) || isHugePages(name) || isRequest && isExtended(name)
}

// Running reports whether a pod still counts as more than an object. One that outstays its deletion, as on a lost node, does not.
func Running(pod *corev1.Pod) bool {
	if deleted, grace := pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds; deleted != nil && grace != nil &&
		time.Since(deleted.Time) > time.Duration(*grace)*time.Second {
		return false
	}
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func addPod(used corev1.ResourceList, pod *corev1.Pod) {
	if Running(pod) {
		used[corev1.ResourcePods] = number(1)
		pod = duringResize(pod)
		addCompute(used, podresources.Requests(pod), podresources.Limits(pod))
	}
}

func addCompute(used, requests, limits corev1.ResourceList) {
	for name, amount := range requests {
		for _, entry := range []corev1.ResourceName{name, requestsPrefix + name} {
			if measuresPods(string(entry)) {
				used[entry] = amount
			}
		}
	}
	for name, amount := range limits {
		if isCompute(string(name)) {
			used[limitsPrefix+name] = amount
		}
	}
}

// duringResize returns the pod with the larger of what each container has and what it is to get.
func duringResize(pod *corev1.Pod) *corev1.Pod {
	infeasible := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodResizePending && c.Reason == corev1.PodReasonInfeasible
	})
	raise := func(containers []corev1.Container, statuses []corev1.ContainerStatus) []corev1.Container {
		containers = slices.Clone(containers)
		for _, status := range statuses {
			i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
			if i < 0 || status.Resources == nil {
				continue
			}
			wanted := &containers[i].Resources
			if infeasible {
				*wanted = corev1.ResourceRequirements{}
			}
			wanted.Requests = arithmetic.Max(arithmetic.Max(wanted.Requests, status.Resources.Requests), status.AllocatedResources)
			wanted.Limits = arithmetic.Max(wanted.Limits, status.Resources.Limits)
		}
		return containers
	}
	raised := *pod
	raised.Spec.Containers = raise(pod.Spec.Containers, pod.Status.ContainerStatuses)
	raised.Spec.InitContainers = raise(pod.Spec.InitContainers, pod.Status.InitContainerStatuses)
	return &raised
}

// checkStated requires of each container the CPU and memory figures that a quota counts, unless the pod has its own.
func checkStated(pod *corev1.Pod, entries []corev1.ResourceName) error {
	if own := pod.Spec.Resources; own != nil && len(own.Requests)+len(own.Limits) > 0 {
		return nil
	}
	var lacking []string
	for _, entry := range entries {
		if name := strings.TrimPrefix(strings.TrimPrefix(string(entry), requestsPrefix), limitsPrefix); name != "cpu" && name != "memory" {
			continue
		}
		var names []string
		for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			stated := corev1.ResourceList{}
			addCompute(stated, c.Resources.Requests, c.Resources.Limits)
			if _, states := stated[entry]; !states {
				names = append(names, c.Name)
			}
		}
		if slices.Sort(names); len(names) > 0 {
			lacking = append(lacking, fmt.Sprintf("%s for: %s", entry, strings.Join(names, ",")))
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	return fmt.Errorf("must specify %s", strings.Join(lacking, "; "))
}
