package machine

import (
	"crypto/sha256"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// imageSize is what a pull reports. No image is ever fetched, so all have the same.
const imageSize = 1 << 20

// resolveImage returns the runtime's full name for an image, and an ID made from that name.
func resolveImage(image string) (name, id string) {
	ref, err := reference.ParseDockerRef(image)
	if err != nil {
		return image, ""
	}
	if _, ok := ref.(reference.Digested); ok {
		return ref.String(), ref.String()
	}
	return ref.String(), fmt.Sprintf("%s@sha256:%x", ref.Name(), sha256.Sum256([]byte(ref.String())))
}

// version is the tag or digest that a registry is asked for.
func version(ref reference.Named) string {
	switch r := ref.(type) {
	case reference.Digested:
		return r.Digest().String()
	case reference.Tagged:
		return r.Tag()
	default:
		return ""
	}
}

const reasonPullFailed = "ErrImagePull"

func pullSecretsOf(pod *corev1.Pod) (all needs) {
	for _, ref := range pod.Spec.ImagePullSecrets {
		if ref.Name != "" {
			all.add(Secret, ref.Name, nil, "")
		}
	}
	return all
}

// readPullSecrets is part of each sync. An older kubelet warns of those that are missing whether or not anything is pulled.
func (a *agent) readPullSecrets(then func()) {
	a.lookUp(pullSecretsOf(a.pod), func(contents Contents) {
		if a.pullSecrets = contents; !a.Release.Has(release.PullSecretWarningOnFailure) {
			a.warnOfPullSecrets()
		}
		then()
	})
}

func (a *agent) warnOfPullSecrets() {
	var missing []string
	for _, n := range pullSecretsOf(a.pod) {
		if _, exists := a.pullSecrets[n.Source]; !exists {
			missing = append(missing, n.Name)
		}
	}
	if len(missing) > 0 {
		a.event("", corev1.EventTypeWarning, "FailedToRetrieveImagePullSecret", fmt.Sprintf(
			"Unable to retrieve some image pull secrets (%s); attempting to pull the image may not succeed.", strings.Join(missing, ", ")))
	}
}

func (a *agent) ensureImage(spec *corev1.Container, done func(*failure)) {
	ref, err := reference.ParseDockerRef(spec.Image)
	if err != nil {
		message := fmt.Sprintf("Failed to apply default image tag %q: couldn't parse image name %q: %v", spec.Image, spec.Image, err)
		a.event(spec.Name, corev1.EventTypeWarning, "InspectFailed", message)
		done(&failure{"InvalidImageName", message})
		return
	}
	pull := a.Script.For(a.pod, spec.Name).Pull
	present, b := pull == nil || a.runtime.pulled[spec.Image], a.pullBackOff[spec.Image]
	switch {
	case present && spec.ImagePullPolicy != corev1.PullAlways:
		message := fmt.Sprintf("Container image %q already present on machine", spec.Image)
		if a.Release.Has(release.NewEventWords) {
			message += " and can be accessed by the pod"
		}
		a.event(spec.Name, corev1.EventTypeNormal, "Pulled", message)
		done(nil)
	case spec.ImagePullPolicy == corev1.PullNever:
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", spec.Image)
		a.event(spec.Name, corev1.EventTypeWarning, "ErrImageNeverPull", message)
		done(&failure{"ErrImageNeverPull", message})
	case a.now.Sub(b.updated) < b.wait:
		message := fmt.Sprintf("Back-off pulling image %q", spec.Image)
		a.event(spec.Name, corev1.EventTypeNormal, "BackOff", message)
		done(&failure{"ImagePullBackOff", message + ": ErrImagePull: " + a.pullErrors[spec.Image]})
	default:
		a.pull(spec, ref, ptr.Deref(pull, script.Pull{}), done)
	}
}

func (a *agent) pull(spec *corev1.Container, ref reference.Named, pull script.Pull, done func(*failure)) {
	a.event(spec.Name, corev1.EventTypeNormal, "Pulling", fmt.Sprintf("Pulling image %q", spec.Image))
	takes := pull.Takes + a.latency(pullTakes)
	a.after(takes, func() {
		failures := a.runtime.failedPulls[spec.Image]
		failed := pull.Error
		if !script.PullFails(pull, failures) {
			failed = ""
			if _, has := a.pullSecrets[Source{Secret, pull.Secret}]; pull.Secret != "" && !has {
				failed = script.PullUnauthorized
			}
		}
		if failed == "" {
			put(&a.runtime.pulled, spec.Image, true)
			a.event(spec.Name, corev1.EventTypeNormal, "Pulled", fmt.Sprintf(
				"Successfully pulled image %q in %v (%[2]v including waiting). Image size: %d bytes.",
				spec.Image, takes.Truncate(time.Millisecond), imageSize))
			done(nil)
			return
		}
		cause := a.pullError(ref, failed)
		put(&a.runtime.failedPulls, spec.Image, failures+1)
		put(&a.pullBackOff, spec.Image, a.pullBackOff[spec.Image].next(a.now, a.now))
		put(&a.pullErrors, spec.Image, cause)
		a.event(spec.Name, corev1.EventTypeWarning, "Failed", fmt.Sprintf("Failed to pull image %q: %s", spec.Image, cause))
		done(&failure{reasonPullFailed, cause})
	})
}

// pullError words a failure as containerd does.
func (p *Pod) pullError(ref reference.Named, failure script.PullError) string {
	prefix := fmt.Sprintf("failed to pull and unpack image %q: failed to resolve reference %[1]q: ", ref.String())
	host, newer := reference.Domain(ref), p.Release.Has(release.Containerd2)
	scheme, address := endpoint(host)
	manifest := fmt.Sprintf("://%s/v2/%s/manifests/%s", host, reference.Path(ref), version(ref))
	answered := fmt.Sprintf("%spulling from host %s failed with status code [manifests %s]: ", prefix, host, version(ref))
	untrusted := "x509: certificate signed by unknown authority"
	if newer {
		answered = prefix + "unexpected status from HEAD request to " + scheme + manifest + ": "
		// It tries TLS first even on loopback.
		scheme, untrusted = "https", "tls: failed to verify certificate: "+untrusted
	}
	unanswered := func(scheme, cause string) string {
		return fmt.Sprintf("%sfailed to do request: Head %q: %s", prefix, scheme+manifest, cause)
	}
	switch failure {
	case script.PullUnauthorized:
		if newer {
			return prefix + "pull access denied, repository does not exist or may require authorization: " +
				"authorization failed: no basic auth credentials"
		}
		return answered + "401 Unauthorized"
	case script.PullUnavailable:
		return answered + "503 Service Unavailable"
	case script.PullRateLimited:
		return answered + "429 Too Many Requests"
	case script.PullRefused:
		return unanswered(scheme, refused(address))
	case script.PullCertificate:
		return unanswered("https", untrusted)
	default:
		return "rpc error: code = NotFound desc = " + prefix + ref.String() + ": not found"
	}
}

// endpoint says how containerd would reach a registry: by plain HTTP only on loopback.
func endpoint(host string) (scheme, address string) {
	name, _, err := net.SplitHostPort(host)
	if err != nil {
		return "https", net.JoinHostPort(host, "443")
	}
	if ip, err := netip.ParseAddr(name); name == "localhost" || err == nil && ip.IsLoopback() {
		return "http", host
	}
	return "https", host
}
