package differential

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsim/podsim/kubeletfake"

	"github.com/podsim/podsim/internal/release"
)

// All sequences share the real nodes. So no step changes one, and no sequence can fill one.
var shapeNodes = []step{
	patch("Node", "node-1", "metadata: {labels: {zone: a}}"),
	patch("Node", "node-2", "metadata: {labels: {zone: b}}"),
	patch("Node", "node-3", "{metadata: {labels: {zone: b}}, spec: {taints: [{key: dedicated, effect: NoSchedule}]}}"),
}

// The images that do more than run until they are told to stop.
const (
	missingImage  = "missing"
	stubbornImage = "stubborn" // It ignores SIGTERM, so that its pod rests while terminating.
)

// scripts end no container with 0 on SIGTERM: whether a Job counts that as a success depends on when it looks.
var scripts = []kubeletfake.PodScript{{Images: map[string]kubeletfake.ContainerScript{
	"app*":        {OnTerm: &kubeletfake.OnTerm{Exit: 143}},
	missingImage:  {Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound}},
	stubbornImage: {OnTerm: &kubeletfake.OnTerm{Ignore: true}},
}}}

func kubeletOptions(r release.Release) kubeletfake.Options {
	return kubeletfake.Options{
		Nodes: []string{"node-1", "node-2", "node-3"}, Scripts: scripts, Fast: true, NoEvents: true, Untainted: true,
		Kubernetes: r,
		Capacity:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1000"), corev1.ResourcePods: resource.MustParse("10000")},
	}
}

// never is a time limit that no sequence reaches, in seconds.
const never = int(24 * time.Hour / time.Second)
