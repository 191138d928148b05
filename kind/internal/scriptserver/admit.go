package scriptserver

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

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
)

// webhookCalled marks the answer to a dry run, which shows that the API server calls the webhook.
const webhookCalled = "podsim.test/webhook-called"

// ephemeralContainers is the subresource through which they are added to a pod.
const ephemeralContainers = "ephemeralcontainers"

func (s *Server) admit(ctx context.Context, request admission.Request) admission.Response {
	namespace := s.namespace(request.Namespace)
	if namespace == nil {
		return admission.Denied("the scenario is over")
	}
	mutate := namespace.mutate
	if request.Operation == admissionv1.Connect {
		mutate = namespace.mutateExec
	}
	before, after, err := mutate(ctx, request)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(before, after)
}

// mutate encodes the pod before as well as after, so that fields newer than our types are left alone.
func (n *Namespace) mutate(ctx context.Context, request admission.Request) (before, after []byte, err error) {
	var pod, old corev1.Pod
	if err := json.Unmarshal(request.Object.Raw, &pod); err != nil {
		return nil, nil, err
	}
	if before, err = json.Marshal(&pod); err != nil {
		return nil, nil, err
	}
	if request.Operation == admissionv1.Update {
		if err := json.Unmarshal(request.OldObject.Raw, &old); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case request.SubResource == ephemeralContainers:
		err = n.admitEphemeral(ctx, &pod, &old)
	case request.Operation == admissionv1.Update:
		err = n.admitUpdate(ctx, &pod, &old)
	case request.DryRun != nil && *request.DryRun:
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, webhookCalled, "true")
	default:
		err = n.admitNew(ctx, &pod)
	}
	if err != nil {
		return nil, nil, err
	}
	after, err = json.Marshal(&pod)
	return before, after, err
}

func (n *Namespace) admitNew(ctx context.Context, pod *corev1.Pod) error {
	// Scripts match by name, and the API server picks one only after admission.
	if pod.Name == "" && pod.GenerateName != "" {
		const longestPrefix, suffix = 58, 5
		pod.Name = pod.GenerateName[:min(len(pod.GenerateName), longestPrefix)] + rand.String(suffix)
	}
	if pod.Name == "" {
		return nil
	}
	// A create that is bound to fail must not count as the nth pod.
	if _, err := n.client.Get(ctx, pod.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	p := n.addPod(pod)
	n.tolerateFakeNodes(pod)
	written := pod.DeepCopy()
	for i, c := range containers(pod) {
		scripted := p.script.For(written, c.Name)
		if n.server.IsReal(c.Image) && reflect.ValueOf(scripted).IsZero() {
			continue
		}
		useStub(c, i, scripted, n.server.stubURL(pod, c.Name))
		allowLowPorts(pod, n.ports(pod, c, scripted.Answers))
		if err := n.provideImage(ctx, p, pod, c, scripted); err != nil {
			return err
		}
	}
	p.addFailingVolumes(pod)
	if p.script.Sandbox != nil {
		p.addSetup(sandbox, *p.script.Sandbox)
		if pod.Spec.HostNetwork {
			n.noteUnrealised("pod " + pod.Name + " uses its node's network, so no network plugin can fail its sandbox")
		}
	}
	if p.script.Reject != "" {
		makeUnfit(pod, p.script.Reject)
	} else {
		confine(pod, n.onlyNodes)
	}
	return nil
}

// admitUpdate follows an image swap, and lets a controller apply its own spec again.
func (n *Namespace) admitUpdate(ctx context.Context, pod, old *corev1.Pod) error {
	n.tolerateFakeNodes(pod) // An update may not drop a toleration.
	keepLowPorts(pod, old)
	p, was := n.pod(pod.Name), containers(old)
	if p == nil || len(was) != len(containers(pod)) {
		return nil
	}
	keepFailingVolumes(pod, old)
	if len(n.onlyNodes) > 0 && len(old.Spec.SchedulingGates) == 0 {
		pod.Spec.Affinity = old.Spec.Affinity
	}
	written := pod.DeepCopy()
	for i, c := range containers(pod) {
		if !runsStub(was[i]) || i >= len(was)-len(old.Spec.EphemeralContainers) {
			continue
		}
		keepStub(c, was[i])
		if c.Image == was[i].Image {
			continue
		}
		if err := n.provideImage(ctx, p, pod, c, p.script.For(written, c.Name)); err != nil {
			return err
		}
		c.ImagePullPolicy = was[i].ImagePullPolicy
	}
	return nil
}

// admitEphemeral puts the stub into the ephemeral containers that are new. The others may not change.
func (n *Namespace) admitEphemeral(ctx context.Context, pod, old *corev1.Pod) error {
	p, written := n.pod(pod.Name), pod.DeepCopy()
	if p == nil {
		return nil
	}
	for i := range pod.Spec.EphemeralContainers {
		c := (*corev1.Container)(&pod.Spec.EphemeralContainers[i].EphemeralContainerCommon)
		isSame := func(was *corev1.Container) bool { return was.Name == c.Name }
		if was := slices.IndexFunc(containers(old), isSame); was >= 0 {
			if runsStub(containers(old)[was]) {
				*c = *containers(old)[was]
			}
			continue
		}
		scripted := p.script.For(written, c.Name)
		if n.server.IsReal(c.Image) && reflect.ValueOf(scripted).IsZero() {
			continue
		}
		useStub(c, 0, scripted, n.server.stubURL(pod, c.Name))
		c.Resources = written.Spec.EphemeralContainers[i].Resources // It may have no limit.
		if err := n.provideImage(ctx, p, pod, c, scripted); err != nil {
			return err
		}
	}
	return nil
}

func (n *Namespace) tolerateFakeNodes(pod *corev1.Pod) {
	toleration := corev1.Toleration{Key: kubeletfake.FakeNodeKey, Operator: corev1.TolerationOpExists}
	if n.options.FakeNodes && !slices.Contains(pod.Spec.Tolerations, toleration) {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
	}
}

// provideImage makes the container's image one that holds the stub. Where it can, it keeps the name,
// which controllers compare and report.
func (n *Namespace) provideImage(
	ctx context.Context, p *scriptedPod, pod *corev1.Pod, c *corev1.Container, scripted script.ContainerScript,
) error {
	server, pull, root := n.server, scripted.Pull, script.RunsAsRoot(scripted, c.Image)
	image, err := reference.ParseDockerRef(c.Image)
	if err != nil {
		return nil //nolint:nilerr // It is for the kubelet to say InvalidImageName.
	}
	_, pinned := image.(reference.Digested)
	if pull == nil && (pinned || server.IsReal(c.Image) || scripted.RunsAsRoot != nil) {
		pull = &script.Pull{}
	}
	if pull != nil {
		listed := slices.Contains(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: pull.Secret})
		hasSecret := func(ctx context.Context) bool { return listed && n.hasSecret(ctx, pull.Secret) }
		c.Image = p.alias(c.Name, c.Image, func() (string, func()) { return server.registry.Offer(image, root, *pull, hasSecret) })
		return nil
	}
	if c.ImagePullPolicy == corev1.PullAlways {
		c.ImagePullPolicy = corev1.PullIfNotPresent
	}
	// Other pods wait for the same import, so this one's request must not cut it short.
	archive := func() []byte { return server.images.Archive(image.String(), root) }
	return server.Nodes.Provide(context.WithoutCancel(ctx), image.String(), archive)
}

func (n *Namespace) hasSecret(ctx context.Context, name string) bool {
	_, err := n.server.Client.CoreV1().Secrets(n.options.Namespace).Get(ctx, name, metav1.GetOptions{})
	return err == nil
}
