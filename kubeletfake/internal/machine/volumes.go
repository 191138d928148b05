package machine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/script"
)

const reasonFailedMount = "FailedMount"

const (
	firstMountRetry = 500 * ms
	maxMountRetry   = 122 * time.Second
	// mountTimeout is how long one sync waits for volumes.
	mountTimeout = 123 * time.Second
)

// mounts is the volume manager. It retries on a schedule of its own, while a sync waits for it.
type mounts struct {
	trying         bool
	retry, timeout *timer
	waiter         func(mounted bool)
}

func (a *agent) awaitMounts(then func(mounted bool)) {
	if a.runtime.mounted || a.state != syncing {
		then(a.runtime.mounted)
		return
	}
	m := &a.mounts
	m.waiter, m.timeout = then, a.after(mountTimeout, a.endMountWait)
	if !m.trying {
		m.trying, m.retry = true, a.after(a.latency(mountTakes), func() { a.tryMounts(firstMountRetry) })
	}
}

func (a *agent) tryMounts(retryIn time.Duration) {
	all := volumeNeeds(a.pod)
	a.lookUp(all, func(contents Contents) {
		if !a.mounts.trying {
			return
		}
		if a.checkClaims(all, contents) {
			a.abandonMounts()
			return
		}
		if a.runtime.mounted = a.mountAll(all, contents); a.runtime.mounted {
			a.mounts.trying = false
			a.endMountWait()
			return
		}
		a.mounts.retry = a.after(retryIn, func() { a.tryMounts(min(2*retryIn, maxMountRetry)) })
	})
}

// checkClaims reports whether a claim leads to no volume. That fails the sync at once, where a mount that fails is waited for.
func (a *agent) checkClaims(all needs, contents Contents) (failed bool) {
	var volumes, problems []string
	for _, n := range all {
		if problem := claimProblem(a.pod, n, contents); problem != "" {
			volumes, problems = append(volumes, n.volume), append(problems, problem)
		}
	}
	if slices.Sort(volumes); len(volumes) > 0 {
		a.event("", corev1.EventTypeWarning, reasonFailedMount, fmt.Sprintf(
			"Unable to attach or mount volumes: unmounted volumes=%v, unattached volumes=[], failed to process volumes=%[1]v: %s",
			volumes, strings.Join(problems, "; ")))
	}
	return len(volumes) > 0
}

func claimProblem(pod *corev1.Pod, n need, contents Contents) string {
	if n.Kind != Claim {
		return ""
	}
	asFiles, asDevice := usesOf(pod, n.volume)
	prefix := fmt.Sprintf("error processing PVC %s/%s: ", pod.Namespace, n.Name)
	switch claim, exists := contents[n.Source]; {
	case !exists:
		return prefix + fmt.Sprintf("failed to fetch PVC from API server: persistentvolumeclaims %q not found", n.Name)
	case claim.Deleting:
		return prefix + "PVC is being deleted"
	case !claim.Bound:
		return prefix + "PVC is not bound"
	case claim.Block && asFiles:
		return fmt.Sprintf("volume %s has volumeMode Block, but is specified in volumeMounts", n.volume)
	case !claim.Block && asDevice:
		return fmt.Sprintf("volume %s has volumeMode Filesystem, but is specified in volumeDevices", n.volume)
	default:
		return ""
	}
}

// mountAll reports whether every volume is mounted.
func (a *agent) mountAll(all needs, contents Contents) bool {
	mounted := true
	fail := func(volume, problem string) {
		mounted = false
		a.event("", corev1.EventTypeWarning, reasonFailedMount, fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", volume, problem))
	}
	for _, n := range all {
		if problem := n.problem(a.pod.Namespace, contents); problem != "" {
			fail(n.volume, problem)
		}
	}
	for _, v := range a.pod.Spec.Volumes {
		setup, _ := a.Script.ForVolume(v.Name)
		if failures := a.runtime.failedMounts[v.Name]; script.SetupFails(setup, failures) && isMounted(a.pod, v.Name) {
			put(&a.runtime.failedMounts, v.Name, failures+1)
			fail(v.Name, setup.Error)
		}
	}
	return mounted
}

func (a *agent) endMountWait() {
	m := &a.mounts
	a.cancel(m.timeout)
	if waiter := m.waiter; waiter != nil {
		m.waiter = nil
		waiter(a.runtime.mounted)
	}
}

func (a *agent) abandonMounts() {
	a.mounts.trying = false
	a.cancel(a.mounts.retry)
	a.endMountWait()
}

// volumeNeeds leaves out volumes that no container mounts, as a kubelet does, and the service
// account's, whose ConfigMap a test cluster may have no controller to publish.
func volumeNeeds(pod *corev1.Pod) needs {
	var n needs
	for _, v := range pod.Spec.Volumes {
		if strings.HasPrefix(v.Name, "kube-api-access-") || !isMounted(pod, v.Name) {
			continue
		}
		if s := v.PersistentVolumeClaim; s != nil {
			n.add(Claim, s.ClaimName, nil, v.Name)
		}
		if v.Ephemeral != nil {
			n.add(Claim, pod.Name+"-"+v.Name, nil, v.Name)
		}
		if s := v.ConfigMap; s != nil {
			n.add(ConfigMap, s.Name, s.Optional, v.Name, keysOf(s.Items)...)
		}
		if s := v.Secret; s != nil {
			n.add(Secret, s.SecretName, s.Optional, v.Name, keysOf(s.Items)...)
		}
		for _, projection := range ptr.Deref(v.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if s := projection.ConfigMap; s != nil {
				n.add(ConfigMap, s.Name, s.Optional, v.Name, keysOf(s.Items)...)
			}
			if s := projection.Secret; s != nil {
				n.add(Secret, s.Name, s.Optional, v.Name, keysOf(s.Items)...)
			}
		}
	}
	return n
}

func isMounted(pod *corev1.Pod, volume string) bool {
	asFiles, asDevice := usesOf(pod, volume)
	return asFiles || asDevice
}

func usesOf(pod *corev1.Pod, volume string) (asFiles, asDevice bool) {
	for spec := range allContainersOf(pod) {
		asFiles = asFiles || slices.ContainsFunc(spec.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume })
		asDevice = asDevice || slices.ContainsFunc(spec.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == volume })
	}
	return asFiles, asDevice
}

func keysOf(items []corev1.KeyToPath) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}
