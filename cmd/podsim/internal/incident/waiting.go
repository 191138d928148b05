package incident

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// keepWaiting gives a container the reason not to start that its status shows.
func (p *planner) keepWaiting(c *container) {
	waiting := ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{})
	switch waiting.Reason {
	case "ContainerCreating", "PodInitializing", "":
		p.keepCreating(c)
		return
	case "ErrImagePull", "ImagePullBackOff":
		c.script.Pull = &kubeletfake.Pull{Error: cmp.Or(pullError(waiting.Message), kubeletfake.PullNotFound)}
		if c.last() != nil {
			p.swapImage(c)
		}
	case "ErrImageNeverPull":
		c.script.Pull, c.spec.ImagePullPolicy = &kubeletfake.Pull{}, corev1.PullNever
	case "InvalidImageName":
	case "CreateContainerConfigError":
		p.breakConfig(c, waiting.Message)
	case "CreateContainerError":
		p.failCreation(c, waiting.Message)
		return
	default: // The fake kubelet has no such reason. This one keeps the pod as it was otherwise.
		p.breakConfig(c, "")
		return
	}
	c.addTo(&p.settled, waitingFor(waiting.Reason), 0)
}

// failCreation has the runtime fail to create a container, after the runs that it has had.
func (p *planner) failCreation(c *container, message string) {
	var runs int32
	if c.last() != nil {
		runs = min(c.RestartCount+1, mostListed)
	}
	p.scriptRuns(c, runs, c.last(), kubeletfake.Run{CreateError: cmp.Or(message, "failed to generate spec")})
	c.addTo(&p.settled, waitingFor("CreateContainerError"), max(0, runs-1))
}

// keepCreating is for a container that shows no reason. Only the first in line can be the cause.
func (p *planner) keepCreating(c *container) {
	switch {
	case !c.hadTurn || podfacts.Ended(p.incident):
	case p.incident.Status.PodIP == "" &&
		!slices.ContainsFunc(podfacts.Containers(p.incident), func(s corev1.ContainerStatus) bool { return !untouched(s) }):
		p.withholdVolume(c)
	default:
		c.script.Pull = &kubeletfake.Pull{Takes: forever}
		c.addTo(&p.settled, p.creating(), 0)
	}
}

// withholdVolume keeps the whole pod from starting, by a volume whose ConfigMap does not exist.
func (p *planner) withholdVolume(c *container) {
	const name = "missing"
	if slices.ContainsFunc(p.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
		return
	}
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}
	p.pod.Spec.Volumes = append(p.pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{ConfigMap: source}})
	c.spec.VolumeMounts = []corev1.VolumeMount{{Name: name, MountPath: "/" + name}}
	c.addTo(&p.settled, p.creating(), 0)
}

// creating is the state of a container that has not been tried yet.
func (p *planner) creating() corev1.ContainerState {
	if len(p.pod.Spec.InitContainers) > 0 {
		return waitingFor("PodInitializing")
	}
	return waitingFor("ContainerCreating")
}

// imageInMessage is a quoted or a bare name of an image, which may hold any word.
var imageInMessage = regexp.MustCompile(`"[^"]*"|\S*/\S*`)

// pullError returns "" if the message gives no cause that a script can.
func pullError(message string) kubeletfake.PullError {
	switch message = strings.ToLower(imageInMessage.ReplaceAllString(strings.ReplaceAll(message, "i/o", "io"), "")); {
	case containsAny(message, "x509", "certificate"):
		return kubeletfake.PullCertificate
	case containsAny(message, "too many requests", "toomanyrequests", "rate limit", "qps exceeded"):
		return kubeletfake.PullRateLimited
	case containsAny(message, "dial tcp", "no such host", "timeout", "deadline exceeded", "connection re", "request canceled"):
		return kubeletfake.PullRefused
	case containsAny(message, "service unavailable", "bad gateway", "server error"):
		return kubeletfake.PullUnavailable
	case containsAny(message, "unauthorized", "denied", "forbidden", "authoriz", "authentication", "no basic auth"):
		return kubeletfake.PullUnauthorized
	case containsAny(message, "not found", "manifest unknown", "name unknown") && !strings.Contains(message, "platform"):
		return kubeletfake.PullNotFound
	default:
		return ""
	}
}

var (
	missingSource = regexp.MustCompile(`^(secret|configmap) "([a-z0-9.-]+)" not found`)
	missingKey    = regexp.MustCompile(`^couldn't find key ([\w.-]+) in (Secret|ConfigMap) [^/]+/([a-z0-9.-]+)`)
)

// breakConfig makes the container's configuration fail as the message says, or else for want of a Secret.
func (p *planner) breakConfig(c *container, message string) {
	if strings.Contains(message, "runAsUser breaks non-root") {
		c.spec.SecurityContext = &corev1.SecurityContext{RunAsNonRoot: new(true), RunAsUser: new(int64)}
		return
	}
	if containsAny(message, "runAsNonRoot", "non-root") {
		c.spec.SecurityContext, c.script.RunsAsRoot = &corev1.SecurityContext{RunAsNonRoot: ptr.To(true)}, ptr.To(true)
		return
	}
	kind, name, key := "secret", "missing", "key"
	if found := missingSource.FindStringSubmatch(message); found != nil {
		kind, name = found[1], found[2]
	} else if found := missingKey.FindStringSubmatch(message); found != nil {
		kind, name, key = strings.ToLower(found[2]), found[3], found[1]
		empty := scenarios.Fields{"apiVersion": "v1", "kind": found[2], "metadata": scenarios.Fields{"name": name}}
		p.before = append(p.before, scenarios.Step{Apply: &scenarios.Apply{Objects: []scenarios.Fields{empty}}})
	}
	ref := corev1.LocalObjectReference{Name: name}
	from := &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: ref, Key: key}}
	if kind == "configmap" {
		from = &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: ref, Key: key}}
	}
	c.spec.Env = []corev1.EnvVar{{Name: "SETTING", ValueFrom: from}}
}
