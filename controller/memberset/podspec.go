package memberset

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podsim/podsim/controller/internal/kube"
)

// setAnnotation leads from an orphaned pod to its set, whose name may not fit in a label.
const setAnnotation = "podsim.test/memberset-name"

// group returns the named group. One that the spec no longer has is empty.
func (s *Spec) group(name string) Group {
	for _, g := range s.Groups {
		if g.Name == name {
			return g
		}
	}
	return Group{Name: name}
}

func (g Group) restartPolicy() corev1.RestartPolicy {
	return cmp.Or(g.RestartPolicy, corev1.RestartPolicyNever)
}

func (g Group) isCore(container string) bool {
	return container == ServerContainer || slices.Contains(g.CoreContainers, container)
}

// sidecarImage is the image that the spec wants for a container, if that is a sidecar.
func (g Group) sidecarImage(container string, cfg Config) (string, bool) {
	i := slices.IndexFunc(g.Sidecars, func(s Sidecar) bool { return s.Name == container })
	if i < 0 || container == ServerContainer {
		return "", false
	}
	return cmp.Or(g.Sidecars[i].Image, cfg.DefaultImage), true
}

// containerNames lists a pod's containers: the server, the sidecars, then the other core containers.
func (g Group) containerNames() []string {
	names := []string{ServerContainer}
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, s := range g.Sidecars {
		add(s.Name)
	}
	for _, name := range g.CoreContainers {
		add(name)
	}
	return names
}

// fits reports whether the pod is as the group wants it in all that cannot change in place.
// Further containers are allowed, since admission webhooks add them.
func (g Group) fits(pod *corev1.Pod) bool {
	for _, name := range g.containerNames() {
		if !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == name }) {
			return false
		}
	}
	return pod.Spec.RestartPolicy == g.restartPolicy()
}

func identityLabels(set *MemberSet, m *Member) map[string]string {
	return map[string]string{SetLabel: kube.ShortName(set.Name), GroupLabel: m.Group, MemberLabel: m.ID}
}

func podFor(set *MemberSet, m *Member, cfg Config) *corev1.Pod {
	group := set.Spec.group(m.Group)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:            m.PodName,
			Namespace:       set.Namespace,
			Labels:          identityLabels(set, m),
			Annotations:     map[string]string{setAnnotation: set.Name},
			Finalizers:      []string{Finalizer},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(set, kube.GroupVersion.WithKind(setKind))},
		},
		Spec: corev1.PodSpec{
			RestartPolicy:  group.restartPolicy(),
			InitContainers: initContainersFor(m),
			Affinity:       affinityTo(set.Spec.Architectures),
		},
	}
	for _, name := range group.containerNames() {
		pod.Spec.Containers = append(pod.Spec.Containers, containerFor(name, group, m, cfg))
	}
	return pod
}

// initContainersFor upgrades data that another image wrote, and checks its version unless that is known to fail.
func initContainersFor(m *Member) []corev1.Container {
	var containers []corev1.Container
	if m.Upgrade || (m.Initialized && m.ReadyImage != m.Image) {
		containers = append(containers, corev1.Container{Name: UpgradeContainer, Image: m.Image, Args: []string{UpgradeContainer}})
	}
	if !m.Upgrade {
		containers = append(containers, corev1.Container{
			Name: VersionCheckContainer, Image: m.Image, Args: []string{VersionCheckContainer},
		})
	}
	return containers
}

func containerFor(name string, group Group, m *Member, cfg Config) corev1.Container {
	if name == ServerContainer {
		return corev1.Container{
			Name:           name,
			Image:          m.Image,
			Args:           []string{name, "--id", m.ID, "--group", m.Group},
			ReadinessProbe: portProbe(serverPort, readinessSeconds),
			LivenessProbe:  portProbe(serverPort, livenessSeconds),
		}
	}
	for _, s := range group.Sidecars {
		if s.Name == name {
			return corev1.Container{
				Name: name, Image: cmp.Or(s.Image, cfg.DefaultImage), ReadinessProbe: portProbe(s.Port, readinessSeconds),
			}
		}
	}
	return corev1.Container{Name: name, Image: m.Image, Args: []string{name}}
}

// How often the probes run.
const readinessSeconds, livenessSeconds = 2, 10

func portProbe(port, periodSeconds int32) *corev1.Probe {
	if port == 0 {
		return nil
	}
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}},
		PeriodSeconds: periodSeconds,
	}
}

func affinityTo(architectures []string) *corev1.Affinity {
	if len(architectures) == 0 {
		return nil
	}
	allowed := corev1.NodeSelectorRequirement{Key: corev1.LabelArchStable, Operator: corev1.NodeSelectorOpIn, Values: architectures}
	return &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{allowed}}},
		},
	}}
}

// PodName returns the name of the pods of a set's member.
func PodName(set, member string) string { return kube.ShortName(set + "-" + member) }
