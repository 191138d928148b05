package scriptserver

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// failingMounts is where a container has the volumes that podsim adds.
const failingMounts = "/podsim-volumes/"

// addFailingVolumes gives each volume that is scripted to fail a companion, which the agent mounts. The pod's own
// stays, since the scheduler and controllers go by it.
func (p *scriptedPod) addFailingVolumes(pod *corev1.Pod) {
	for i, volume := range pod.Spec.Volumes {
		setup, _ := p.script.ForVolume(volume.Name)
		user := slices.IndexFunc(containers(pod), func(c *corev1.Container) bool { return usesVolume(c, volume.Name) })
		if setup.Error == "" || user < 0 { // A kubelet does not mount what no container uses.
			continue
		}
		name := protocol.VolumePrefix + volume.Name
		if len(name) > validation.DNS1123LabelMaxLength {
			name = fmt.Sprint(protocol.VolumePrefix, i)
		}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{
			Name: name, VolumeSource: corev1.VolumeSource{FlexVolume: &corev1.FlexVolumeSource{Driver: protocol.VolumeDriver}},
		})
		c := containers(pod)[user]
		c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: failingMounts + name})
		p.addSetup(name, setup)
	}
}

func usesVolume(c *corev1.Container, name string) bool {
	return slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == name }) ||
		slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == name })
}

// keepFailingVolumes carries them over an update, which may not change volumes.
func keepFailingVolumes(pod, old *corev1.Pod) {
	isAdded := func(m corev1.VolumeMount) bool { return strings.HasPrefix(m.MountPath, failingMounts) }
	for i, was := range containers(old) {
		if slices.ContainsFunc(was.VolumeMounts, isAdded) {
			pod.Spec.Volumes, containers(pod)[i].VolumeMounts = old.Spec.Volumes, was.VolumeMounts
		}
	}
}

// failingSetup is a sandbox or a volume that is scripted to fail.
type failingSetup struct {
	script.Setup
	failures int
}

// sandbox stands for it where a volume's name is asked for.
const sandbox = ""

func (p *scriptedPod) addSetup(volume string, setup script.Setup) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setups[volume] = &failingSetup{Setup: setup}
}

// attemptSetup counts an attempt, and returns its error if it fails.
func (p *scriptedPod) attemptSetup(volume string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.setups[volume]
	if s == nil || !script.SetupFails(s.Setup, s.failures) {
		return ""
	}
	s.failures++
	return s.Error
}

// serveSetup tells a node's agent how an attempt goes.
func (s *Server) serveSetup(w http.ResponseWriter, r *http.Request) {
	namespace := s.namespace(r.PathValue("namespace"))
	if namespace == nil {
		http.NotFound(w, r)
		return
	}
	if p := namespace.pod(r.PathValue("pod")); p != nil {
		_, _ = io.WriteString(w, p.attemptSetup(r.PathValue("volume"))) //nolint:gosec // The agent is no browser.
	}
}
