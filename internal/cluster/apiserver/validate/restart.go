package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/restart"
)

// restartRules checks a container's own policy and rules. A release without them has dropped them by now.
func (r *report) restartRules(c *corev1.Container, path *field.Path) {
	const maxRules, maxCodes = 20, 255
	rules, rulesPath := c.RestartPolicyRules, path.Child("restartPolicyRules")
	if c.RestartPolicy != nil {
		oneOf(r, path.Child("restartPolicy"), *c.RestartPolicy,
			corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyNever, corev1.ContainerRestartPolicyOnFailure)
	} else if len(rules) > 0 {
		r.add(field.Required(path.Child("restartPolicy"), "must specify restartPolicy when restart rules are used"))
	}
	if len(rules) > maxRules {
		r.add(field.TooMany(rulesPath, len(rules), maxRules))
	}
	actions := []corev1.ContainerRestartRuleAction{corev1.ContainerRestartRuleActionRestart}
	if r.release.Has(release.RestartAllContainers) {
		actions = append(actions, corev1.ContainerRestartRuleActionRestartAllContainers)
	}
	for i, rule := range rules {
		oneOf(r, rulesPath.Index(i).Child("action"), rule.Action, actions...)
		at := rulesPath.Index(i).Child("exitCodes")
		if !r.require(at, rule.ExitCodes != nil) {
			continue
		}
		oneOf(r, at.Child("operator"), rule.ExitCodes.Operator,
			corev1.ContainerRestartRuleOnExitCodesOpIn, corev1.ContainerRestartRuleOnExitCodesOpNotIn)
		if codes := len(rule.ExitCodes.Values); codes > maxCodes {
			r.add(field.TooMany(at.Child("values"), codes, maxCodes))
		}
	}
}

func (r *report) initRestartRules(c *corev1.Container, path *field.Path) {
	switch {
	case len(c.RestartPolicyRules) > 0 && c.RestartPolicy == nil:
		r.add(field.Required(path.Child("restartPolicy"), "must specify restartPolicy when restart rules are used"))
	case len(c.RestartPolicyRules) > 0 && isSidecar(c) && !r.release.Has(release.RestartAllContainers):
		r.forbidden(path.Child("restartPolicyRules"), "restartPolicyRules are not allowed for init containers with restart policy Always")
	default:
		r.restartRules(c, path)
	}
}

func isSidecar(c *corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// stayTerminated refuses to bring back a container that its restart policy says is over.
func (r *report) stayTerminated(statuses, old []corev1.ContainerStatus, spec *corev1.PodSpec, containers []corev1.Container, list string) {
	if restart.AllPossible(spec) {
		return
	}
	for i, before := range old {
		ended := before.State.Terminated
		if ended == nil {
			continue
		}
		at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == before.Name })
		if at >= 0 && restart.After(spec, &containers[at], ended.ExitCode) ||
			at < 0 && !r.release.Has(release.RestartRules) && restart.After(spec, &corev1.Container{}, ended.ExitCode) {
			continue
		}
		cameBack := func(s corev1.ContainerStatus) bool { return s.Name == before.Name && s.State.Terminated == nil }
		if slices.ContainsFunc(statuses, cameBack) {
			r.forbidden(statusPath.Child(list).Index(i).Child("state"), "may not be transitioned to non-terminated state")
		}
	}
}
