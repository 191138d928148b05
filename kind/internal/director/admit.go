package director

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"

	"github.com/distribution/reference"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/podsim/podsim/kubeletfake"
)

// rehearsed marks the answer to a dry run, which shows that the API server calls the webhook.
const rehearsed = "podsim.test/rehearsed"

func (d *Director) admit(ctx context.Context, request admission.Request) admission.Response {
	stage := d.stage(request.Namespace)
	if stage == nil {
		return admission.Denied("the scenario is over")
	}
	before, after, err := stage.mutate(ctx, request)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(before, after)
}

// mutate encodes the pod before as well as after, so that fields newer than our types are left alone.
func (s *Stage) mutate(ctx context.Context, request admission.Request) (before, after []byte, err error) {
	var pod, old corev1.Pod
	if err := json.Unmarshal(request.Object.Raw, &pod); err != nil {
		return nil, nil, err
	}
	if before, err = json.Marshal(&pod); err != nil {
		return nil, nil, err
	}
	switch {
	case request.Operation == admissionv1.Update:
		if err = json.Unmarshal(request.OldObject.Raw, &old); err == nil {
			err = s.admitUpdate(ctx, &pod, &old)
		}
	case request.DryRun != nil && *request.DryRun:
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, rehearsed, "true")
	default:
		err = s.admitNew(ctx, &pod)
	}
	if err != nil {
		return nil, nil, err
	}
	after, err = json.Marshal(&pod)
	return before, after, err
}

func (s *Stage) admitNew(ctx context.Context, pod *corev1.Pod) error {
	// Scripts match by name, and the API server picks one only after admission.
	if pod.Name == "" && pod.GenerateName != "" {
		const longestPrefix, suffix = 58, 5
		pod.Name = pod.GenerateName[:min(len(pod.GenerateName), longestPrefix)] + rand.String(suffix)
	}
	if pod.Name == "" {
		return nil
	}
	// A create that is bound to fail must not count as the nth pod.
	if _, err := s.pods.Get(ctx, pod.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	r := s.enrol(pod)
	s.tolerateFakeNodes(pod)
	written := pod.DeepCopy()
	for i, c := range containers(pod) {
		script := r.script.For(written, c.Name)
		if s.director.IsReal(c.Image) && reflect.ValueOf(script).IsZero() {
			continue
		}
		cast(c, i, script, s.director.actorURL(pod, c.Name))
		if err := s.dress(ctx, r, c, script); err != nil {
			return err
		}
	}
	if r.script.Reject != "" {
		makeUnfit(pod, r.script.Reject)
	} else {
		confine(pod, s.onlyNodes)
	}
	return nil
}

// admitUpdate follows an image swap, and lets a controller apply its own spec again.
func (s *Stage) admitUpdate(ctx context.Context, pod, old *corev1.Pod) error {
	s.tolerateFakeNodes(pod) // An update may not drop a toleration.
	r, was := s.role(pod.Name), containers(old)
	if r == nil || len(was) != len(containers(pod)) {
		return nil
	}
	if len(s.onlyNodes) > 0 && len(old.Spec.SchedulingGates) == 0 {
		pod.Spec.Affinity = old.Spec.Affinity
	}
	written := pod.DeepCopy()
	for i, c := range containers(pod) {
		if !isActor(was[i]) {
			continue
		}
		keepCasting(c, was[i])
		if c.Image == was[i].Image {
			continue
		}
		if err := s.dress(ctx, r, c, r.script.For(written, c.Name)); err != nil {
			return err
		}
		c.ImagePullPolicy = was[i].ImagePullPolicy
	}
	return nil
}

func (s *Stage) tolerateFakeNodes(pod *corev1.Pod) {
	toleration := corev1.Toleration{Key: kubeletfake.FakeNodeKey, Operator: corev1.TolerationOpExists}
	if s.play.FakeNodes && !slices.Contains(pod.Spec.Tolerations, toleration) {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
	}
}

// dress makes the container's image one that holds the actor. Where it can, it keeps the name,
// which controllers compare and report.
func (s *Stage) dress(ctx context.Context, r *role, c *corev1.Container, script kubeletfake.ContainerScript) error {
	d, pull, root := s.director, script.Pull, script.IsRoot(c.Image)
	image, err := reference.ParseDockerRef(c.Image)
	if err != nil {
		return nil //nolint:nilerr // It is for the kubelet to say InvalidImageName.
	}
	_, pinned := image.(reference.Digested)
	if pull == nil && (pinned || d.IsReal(c.Image) || script.RunsAsRoot != nil) {
		pull = &kubeletfake.Pull{}
	}
	if pull != nil {
		c.Image = r.alias(c.Name, c.Image, func() (string, func()) { return d.registry.Offer(image, root, *pull) })
		return nil
	}
	if c.ImagePullPolicy == corev1.PullAlways {
		c.ImagePullPolicy = corev1.PullIfNotPresent
	}
	// Other pods wait for the same import, so this one's request must not cut it short.
	return d.Nodes.Provide(context.WithoutCancel(ctx), image.String(), func() []byte { return d.images.Archive(image.String(), root) })
}
