package taskrun

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
)

// Names on a run's pod.
const (
	// Label names the run that a pod belongs to.
	Label = "podsim.test/taskrun"
	// ReadyAnnotation lets the first step begin.
	ReadyAnnotation = "podsim.test/ready"
	// StepPrefix and a step's name make the name of its container.
	StepPrefix = "step-"
	// InitContainer puts the tools that order the steps on a shared volume.
	InitContainer = "prepare"

	toolsDir    = "/podsim/tools"
	downwardDir = "/podsim/downward"
	busybox     = toolsDir + "/busybox"
)

//go:embed step.sh
var stepScript string

func podName(t *TaskRun) string { return kube.ShortName(t.Name + "-pod") }

func newPod(t *TaskRun, cfg Config) *corev1.Pod {
	tools := corev1.VolumeMount{Name: "tools", MountPath: toolsDir}
	downward := corev1.VolumeMount{Name: "downward", MountPath: downwardDir}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:            podName(t),
			Namespace:       t.Namespace,
			Labels:          map[string]string{Label: kube.ShortName(t.Name)},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(t, kube.GroupVersion.WithKind(Kind))},
		},
		Spec: corev1.PodSpec{
			RestartPolicy:                corev1.RestartPolicyNever,
			AutomountServiceAccountToken: new(false),
			InitContainers: []corev1.Container{{
				Name:         InitContainer,
				Image:        cfg.ToolsImage,
				Command:      []string{"cp", "/bin/busybox", busybox},
				VolumeMounts: []corev1.VolumeMount{tools},
			}},
			Volumes: []corev1.Volume{
				{Name: tools.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
				{Name: downward.Name, VolumeSource: readyFile()},
			},
		},
	}
	for i, step := range t.Spec.Steps {
		c := container(step.Container, cfg)
		c.Name, c.Command, c.Args = StepPrefix+step.Name, stepCommand(i, step), slices.Clone(step.Args)
		c.VolumeMounts = []corev1.VolumeMount{tools, downward}
		pod.Spec.Containers = append(pod.Spec.Containers, c)
	}
	for _, sidecar := range t.Spec.Sidecars {
		c := container(sidecar.Container, cfg)
		c.ReadinessProbe = sidecar.ReadinessProbe.DeepCopy()
		pod.Spec.Containers = append(pod.Spec.Containers, c)
	}
	return pod
}

func readyFile() corev1.VolumeSource {
	return corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{Items: []corev1.DownwardAPIVolumeFile{{
		Path:     "ready",
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + ReadyAnnotation + "']"},
	}}}}
}

func container(spec Container, cfg Config) corev1.Container {
	spec = *spec.DeepCopy()
	if len(spec.Resources.Requests)+len(spec.Resources.Limits) == 0 {
		spec.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m")}
	}
	return corev1.Container{
		Name: spec.Name, Image: cmp.Or(spec.Image, cfg.ToolsImage), Command: spec.Command, Args: spec.Args,
		Env: spec.Env, EnvFrom: spec.EnvFrom, Resources: spec.Resources,
	}
}

func stepCommand(index int, step Step) []string {
	// The kubelet expands $(NAME) in a command and turns $$ into $, which a script must be spared.
	literal := func(script string) string { return strings.ReplaceAll(script, "$", "$$") }
	wrapper := []string{busybox, "sh", "-c", literal(stepScript), "step.sh", toolsDir, downwardDir + "/ready", strconv.Itoa(index)}
	if step.Script != "" {
		return append(wrapper, busybox, "sh", "-ec", literal(step.Script), step.Name)
	}
	return append(wrapper, step.Command...)
}

// stepNames returns the containers of the pod's steps, in order. The pod's spec says what was really
// run, whatever has been done to the run's since.
func stepNames(pod *corev1.Pod) (names []string) {
	for _, c := range pod.Spec.Containers {
		if isStep(c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

func isStep(container string) bool { return strings.HasPrefix(container, StepPrefix) }

// sidecarsSettled reports whether every sidecar is ready or has ended.
func sidecarsSettled(pod *corev1.Pod) bool {
	return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		status := podstatus.Container(pod, c.Name)
		return !isStep(c.Name) && !status.Ready && podstatus.Termination(status) == nil
	})
}

// unstopped returns the containers, init containers included, that run or may yet, and still have their own image.
func unstopped(pod *corev1.Pod, nopImage string) (containers []*corev1.Container) {
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range list {
			if c.Image != nopImage && podstatus.Container(pod, c.Name).State.Terminated == nil {
				containers = append(containers, &list[i])
			}
		}
	}
	return containers
}

func imageOf(pod *corev1.Pod, container string) string {
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if c.Name == container {
			return c.Image
		}
	}
	return ""
}
