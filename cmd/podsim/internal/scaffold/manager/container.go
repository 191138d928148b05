package manager

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/internal/scenario/manifest"
)

// A Container is one of a Deployment's or a StatefulSet's.
type Container struct {
	corev1.Container
	Workload manifest.Object
	pod      *corev1.PodTemplateSpec
}

// Containers returns those that may run a controller.
func Containers(objects []manifest.Object) ([]*Container, error) {
	var containers []*Container
	for _, o := range objects {
		if kind := o.GroupVersionKind(); kind.Group != "apps" || kind.Kind != "Deployment" && kind.Kind != "StatefulSet" {
			continue
		}
		pod := new(corev1.PodTemplateSpec)
		template, _, err := unstructured.NestedMap(o.Object, "spec", "template")
		if err == nil {
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(template, pod)
		}
		if err != nil {
			return nil, o.Errorf("the pod template of the %s %q: %v", o.GetKind(), o.GetName(), err)
		}
		for _, c := range pod.Spec.Containers {
			if !strings.Contains(c.Name+" "+c.Image, "rbac-proxy") {
				containers = append(containers, &Container{c, o, pod})
			}
		}
	}
	return containers, nil
}

func (c *Container) String() string {
	return fmt.Sprintf("the container %q of the %s %q", c.Name, c.Workload.GetKind(), c.Workload.GetName())
}

// Namespace returns that of its pods.
func (c *Container) Namespace() string {
	return cmp.Or(c.Workload.GetNamespace(), metav1.NamespaceDefault)
}

// ServiceAccount returns the name of its pods' account.
func (c *Container) ServiceAccount() string {
	return cmp.Or(c.pod.Spec.ServiceAccountName, c.pod.Spec.DeprecatedServiceAccount, "default")
}

// ProgramName returns the name of its program, or else of its image.
func (c *Container) ProgramName() string {
	if len(c.Command) > 0 {
		return path.Base(c.Command[0])
	}
	image, _, _ := strings.Cut(c.Image, "@")
	name, _, _ := strings.Cut(path.Base(image), ":")
	return name
}

var (
	controllerName = regexp.MustCompile(`manager|controller|operator`)
	helperName     = regexp.MustCompile(`webhook|admission|proxy|sidecar|exporter|agent`)
)

// Likeliest returns the containers that are most likely to run a main package, whose import
// path may be unknown. mayWatch says whether a container's account may watch the subjects.
func Likeliest(containers []*Container, importPath string, mayWatch func(*Container) bool) []*Container {
	score := func(c *Container) (score int) {
		for _, clue := range []struct {
			holds  bool
			weight int
		}{
			{c.Image == koPrefix+importPath, 16},
			{mayWatch(c), 8},
			{c.ProgramName() == path.Base(importPath), 4},
			{helperName.MatchString(c.Name + " " + c.Workload.GetName()), -3},
			{c.pod.Annotations["kubectl.kubernetes.io/default-container"] == c.Name, 2},
			{controllerName.MatchString(c.Name + " " + c.ProgramName()), 2},
			{controllerName.MatchString(c.Workload.GetName()), 1},
		} {
			if clue.holds {
				score += clue.weight
			}
		}
		return score
	}
	if len(containers) == 0 {
		return nil
	}
	best := score(slices.MaxFunc(containers, func(a, b *Container) int { return score(a) - score(b) }))
	return slices.DeleteFunc(slices.Clone(containers), func(c *Container) bool { return score(c) < best })
}
