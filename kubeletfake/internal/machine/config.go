package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/script"
)

// SourceKind is a kind of object that a pod takes configuration from.
type SourceKind string

// The kinds of Source.
const (
	ConfigMap SourceKind = "ConfigMap"
	Secret    SourceKind = "Secret"
)

// Source is a ConfigMap or Secret in the pod's namespace.
type Source struct {
	Kind SourceKind
	Name string
}

// Contents has the keys of each Source that exists.
type Contents map[Source][]string

// need is a Source that must exist, and the keys that it must have.
type need struct {
	Source
	keys   []string
	volume string
}

type needs []need

func (n *needs) add(kind SourceKind, name string, optional *bool, volume string, keys ...string) {
	if !ptr.Deref(optional, false) {
		*n = append(*n, need{Source{kind, name}, keys, volume})
	}
}

// problem is what a kubelet says of a need that is not met.
func (n need) problem(namespace string, contents Contents) string {
	has, exists := contents[n.Source]
	if !exists {
		return fmt.Sprintf("%s %q not found", strings.ToLower(string(n.Kind)), n.Name)
	}
	switch i := slices.IndexFunc(n.keys, func(key string) bool { return !slices.Contains(has, key) }); {
	case i < 0:
		return ""
	case n.volume == "":
		return fmt.Sprintf("couldn't find key %s in %s %s/%s", n.keys[i], n.Kind, namespace, n.Name)
	case n.Kind == Secret:
		return "references non-existent secret key: " + n.keys[i]
	default:
		return "configmap references non-existent config key: " + n.keys[i]
	}
}

func envNeeds(spec *corev1.Container) needs {
	var n needs
	for _, from := range spec.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil {
			n.add(ConfigMap, ref.Name, ref.Optional, "")
		}
		if ref := from.SecretRef; ref != nil {
			n.add(Secret, ref.Name, ref.Optional, "")
		}
	}
	for _, env := range spec.Env {
		from := ptr.Deref(env.ValueFrom, corev1.EnvVarSource{})
		if ref := from.ConfigMapKeyRef; ref != nil {
			n.add(ConfigMap, ref.Name, ref.Optional, "", ref.Key)
		}
		if ref := from.SecretKeyRef; ref != nil {
			n.add(Secret, ref.Name, ref.Optional, "", ref.Key)
		}
	}
	return n
}

// volumeNeeds leaves out volumes that no container mounts, as a kubelet does, and the service
// account's, whose ConfigMap a test cluster may have no controller to publish.
func volumeNeeds(pod *corev1.Pod) needs {
	var n needs
	for _, v := range pod.Spec.Volumes {
		if strings.HasPrefix(v.Name, "kube-api-access-") || !isMounted(pod, v.Name) {
			continue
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
	for spec := range containersOf(pod) {
		if slices.ContainsFunc(spec.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume }) {
			return true
		}
	}
	return false
}

func keysOf(items []corev1.KeyToPath) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}

// checkConfig finds what keeps a container from being created, if anything does.
func (a *agent) checkConfig(spec *corev1.Container, done func(problem string)) {
	all := envNeeds(spec)
	a.lookUp(all, func(contents Contents) {
		for _, n := range all {
			if problem := n.problem(a.pod.Namespace, contents); problem != "" {
				done(problem)
				return
			}
		}
		done(a.rootProblem(spec))
	})
}

func (a *agent) rootProblem(spec *corev1.Container) string {
	own := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	shared := ptr.Deref(a.pod.Spec.SecurityContext, corev1.PodSecurityContext{})
	if !ptr.Deref(cmp.Or(own.RunAsNonRoot, shared.RunAsNonRoot), false) {
		return ""
	}
	where := fmt.Sprintf(" (pod: %q, container: %s)", podRef(a.pod), spec.Name)
	switch user := cmp.Or(own.RunAsUser, shared.RunAsUser); {
	case user != nil && *user == 0:
		return "container's runAsUser breaks non-root policy" + where
	case user == nil && script.RunsAsRoot(a.Script.For(a.pod, spec.Name), spec.Image):
		return "container has runAsNonRoot and image will run as root" + where
	default:
		return ""
	}
}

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
		a.runtime.mounted = true
		for _, n := range all {
			if problem := n.problem(a.pod.Namespace, contents); problem != "" {
				a.runtime.mounted = false
				a.event("", corev1.EventTypeWarning, "FailedMount",
					fmt.Sprintf("MountVolume.SetUp failed for volume %q : %s", n.volume, problem))
			}
		}
		if a.runtime.mounted {
			a.endMountWait()
			return
		}
		a.mounts.retry = a.after(retryIn, func() { a.tryMounts(min(2*retryIn, maxMountRetry)) })
	})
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
