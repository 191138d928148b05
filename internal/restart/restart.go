// Package restart reads a pod's restart policies and rules.
package restart

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Policy returns a container's own policy, or else its pod's.
func Policy(pod *corev1.PodSpec, c *corev1.Container) corev1.RestartPolicy {
	if c.RestartPolicy != nil {
		return corev1.RestartPolicy(*c.RestartPolicy)
	}
	return cmp.Or(pod.RestartPolicy, corev1.RestartPolicyAlways)
}

// Action returns that of the container's first rule that matches an exit code, or "".
func Action(c *corev1.Container, code int32) corev1.ContainerRestartRuleAction {
	for _, rule := range c.RestartPolicyRules {
		on := rule.ExitCodes
		if on != nil && slices.Contains(on.Values, code) == (on.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn) {
			return rule.Action
		}
	}
	return ""
}

// After reports whether a container runs again after it has exited with a code.
func After(pod *corev1.PodSpec, c *corev1.Container, code int32) bool {
	policy := Policy(pod, c)
	return Action(c, code) != "" || policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && code != 0
}

// Possible reports whether there is an exit code after which the container runs again.
func Possible(pod *corev1.PodSpec, c *corev1.Container) bool {
	return len(c.RestartPolicyRules) > 0 || Policy(pod, c) != corev1.RestartPolicyNever
}

// AllPossible reports whether any rule of the pod restarts all of its containers.
func AllPossible(pod *corev1.PodSpec) bool {
	hasRule := func(c corev1.Container) bool {
		return slices.ContainsFunc(c.RestartPolicyRules, func(rule corev1.ContainerRestartRule) bool {
			return rule.Action == corev1.ContainerRestartRuleActionRestartAllContainers
		})
	}
	return slices.ContainsFunc(pod.InitContainers, hasRule) || slices.ContainsFunc(pod.Containers, hasRule)
}
