package devworkspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podsim/podsim/controller/internal/kube"
)

const (
	// workspaceAnnotation leads from a pod to its workspace, whose name may not fit in a label.
	workspaceAnnotation = "podsim.test/devworkspace-name"
	// templateAnnotation tells the pods of the current spec from those that are being replaced.
	templateAnnotation = "podsim.test/devworkspace-template"

	projectsVolume = "projects"
)

func digest(data []byte) string {
	const keptBytes = 5
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:keptBytes])
}

// ChildName returns the name of everything that the named workspace owns. It is a valid name for a Service.
func ChildName(workspace string) string {
	name := "dw-" + workspace
	if len(name) <= validation.DNS1035LabelMaxLength && !strings.Contains(name, ".") {
		return name
	}
	return fmt.Sprintf("%.52s-%s", strings.ReplaceAll(name, ".", "-"), digest([]byte(workspace)))
}

func childLabels(ws *DevWorkspace) map[string]string {
	return map[string]string{Label: ChildName(ws.Name)}
}

func childMeta(ws *DevWorkspace) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:            ChildName(ws.Name),
		Namespace:       ws.Namespace,
		Labels:          childLabels(ws),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(ws, kube.GroupVersion.WithKind("DevWorkspace"))},
	}
}

func claimFor(ws *DevWorkspace, cfg Config) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: childMeta(ws),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: cfg.StorageSize}},
		},
	}
}

// serviceFor is headless, since only such a Service is valid with no ports as well.
func serviceFor(ws *DevWorkspace) *corev1.Service {
	var ports []corev1.ServicePort
	for _, e := range ws.Spec.Endpoints {
		if !slices.ContainsFunc(ports, func(p corev1.ServicePort) bool { return p.Port == e.port() }) {
			ports = append(ports, corev1.ServicePort{Name: e.Name, Port: e.port()})
		}
	}
	return &corev1.Service{
		ObjectMeta: childMeta(ws),
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: childLabels(ws), Ports: ports},
	}
}

func deploymentFor(ws *DevWorkspace, cfg Config) (*appsv1.Deployment, error) {
	pod := podSpecFor(ws, cfg)
	encoded, err := json.Marshal(&pod)
	if err != nil {
		return nil, err
	}
	return &appsv1.Deployment{
		ObjectMeta: childMeta(ws),
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(1)),
			Selector: &metav1.LabelSelector{MatchLabels: childLabels(ws)},
			// Two pods must not share the claim.
			Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{
					Labels:      childLabels(ws),
					Annotations: map[string]string{workspaceAnnotation: ws.Name, templateAnnotation: digest(encoded)},
				},
				Spec: pod,
			},
		},
	}, nil
}

func podSpecFor(ws *DevWorkspace, cfg Config) corev1.PodSpec {
	name := ChildName(ws.Name)
	pod := corev1.PodSpec{
		ServiceAccountName: name,
		Volumes: []corev1.Volume{{
			Name:         projectsVolume,
			VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}},
		}},
	}
	mounts := []corev1.VolumeMount{{Name: projectsVolume, MountPath: "/projects"}}
	for i, configMap := range ws.Spec.ConfigMaps {
		volume := corev1.Volume{Name: fmt.Sprintf("config-%d", i)}
		volume.ConfigMap = &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}
		pod.Volumes = append(pod.Volumes, volume)
		mounts = append(mounts, corev1.VolumeMount{Name: volume.Name, MountPath: "/etc/workspace/" + configMap, ReadOnly: true})
	}
	for _, c := range ws.Spec.InitContainers {
		c.PostStart, c.Readiness = nil, nil
		pod.InitContainers = append(pod.InitContainers, containerFor(c, mounts, cfg))
	}
	for _, c := range ws.Spec.Containers {
		pod.Containers = append(pod.Containers, containerFor(c, mounts, cfg))
	}
	return pod
}

func containerFor(c Container, mounts []corev1.VolumeMount, cfg Config) corev1.Container {
	container := corev1.Container{
		Name: c.Name, Image: cmp.Or(c.Image, cfg.DefaultImage), Command: c.Command, Args: c.Args, VolumeMounts: mounts,
	}
	if len(c.PostStart) > 0 {
		container.Lifecycle = &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{Exec: &corev1.ExecAction{Command: c.PostStart}}}
	}
	if len(c.Readiness) > 0 {
		container.ReadinessProbe = &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: c.Readiness}},
			PeriodSeconds: 2,
		}
	}
	if c.CPURequest != nil {
		container.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: *c.CPURequest}
	}
	if c.MemoryLimit != nil {
		container.Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: *c.MemoryLimit}
	}
	return container
}
