package machine

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// replaceSandbox removes the init containers with their logs, so that they run again, and makes a sandbox.
// If that fails, only an Event says so.
func (a *agent) replaceSandbox(made, failed func()) {
	for i := range a.pod.Spec.InitContainers {
		delete(a.runtime.logs, a.pod.Spec.InitContainers[i].Name)
	}
	a.forget(func(proc *process) bool {
		_, r := specOf(a.pod, proc.name)
		return r == plainInitContainer || r == sidecarContainer
	})
	a.after(a.latency(sandboxStartTakes), func() {
		if problem := cmp.Or(hostnameProblem(a.pod), a.networkProblem()); problem != "" {
			a.event("", corev1.EventTypeWarning, "FailedCreatePodSandBox", "Failed to create pod sandbox: "+problem)
			failed()
			return
		}
		a.startSandbox()
		if a.Release.Has(release.SandboxReportedAtOnce) {
			a.reportSandbox()
		}
		made()
	})
}

// networkProblem counts an attempt, and words its scripted failure as containerd does.
func (p *Pod) networkProblem() string {
	if p.Sandbox == nil || !script.SetupFails(*p.Sandbox, p.runtime.failedSandboxes) {
		return ""
	}
	p.runtime.failedSandboxes++
	id := strings.TrimPrefix(p.newContainerID(), "containerd://")
	return fmt.Sprintf("rpc error: code = Unknown desc = failed to setup network for sandbox %q: %s", id, p.Sandbox.Error)
}

// hostnameProblem is that of a full name that is to be the host's, and is too long for the kernel.
func hostnameProblem(pod *corev1.Pod) string {
	const longest = 64
	if pod.Spec.Subdomain == "" || pod.Spec.HostNetwork || !ptr.Deref(pod.Spec.SetHostnameAsFQDN, false) {
		return ""
	}
	name := fmt.Sprintf("%s.%s.%s.svc.cluster.local", cmp.Or(pod.Spec.Hostname, pod.Name), pod.Spec.Subdomain, pod.Namespace)
	if len(name) <= longest {
		return ""
	}
	return fmt.Sprintf("failed to construct FQDN from pod hostname and cluster domain, FQDN %s is too long "+
		"(%d characters is the max, %d characters requested)", name, longest, len(name))
}
