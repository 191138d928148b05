package incident_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// TestAnyMixOfStatusesGivesAScenarioThatPasses grafts recorded containers onto recorded pods. Most
// such pods could never be, and the import must still come to an end and say what it misses.
func TestAnyMixOfStatusesGivesAScenarioThatPasses(t *testing.T) {
	var versions []*corev1.Pod
	for _, name := range caseNames() {
		versions = append(versions, recorded(name)[1:]...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() *corev1.Pod { return versions[random.IntN(len(versions))].DeepCopy() }
	for range 30 {
		pod := draw()
		for i := range 2 {
			donor := draw()
			if len(donor.Status.ContainerStatuses) == 0 || len(pod.Status.ContainerStatuses) == 0 {
				continue
			}
			spec, status := donor.Spec.Containers[0], donor.Status.ContainerStatuses[0]
			spec.Name = fmt.Sprint("graft-", i)
			status.Name = spec.Name
			if random.IntN(2) == 0 {
				pod.Spec.Containers = append(pod.Spec.Containers, spec)
				pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
			} else {
				spec.RestartPolicy = ptr.To(corev1.ContainerRestartPolicyAlways)
				pod.Spec.InitContainers = append(pod.Spec.InitContainers, spec)
				pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
			}
		}
		slices.SortFunc(pod.Status.ContainerStatuses, func(x, y corev1.ContainerStatus) int { return strings.Compare(x.Name, y.Name) })
		t.Run(pod.Name, func(t *testing.T) {
			imported, replayed := replay(t, pod)
			if got := gist(replayed[len(replayed)-1]); len(imported.Misses) == 0 && got != gist(pod) {
				t.Errorf("it claims to miss nothing of\n  %s\nand ends as\n  %s\nin\n%s", gist(pod), got, imported.YAML)
			}
		})
	}
}
