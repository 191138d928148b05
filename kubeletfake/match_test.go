package kubeletfake_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake"
)

func TestMatcherCountsEveryMatchingPod(t *testing.T) {
	m := kubeletfake.NewMatcher([]kubeletfake.PodScript{
		{Match: kubeletfake.Match{Name: "web-*", Nth: 2}, Reject: "second"},
		{Match: kubeletfake.Match{Labels: map[string]string{"tier": ""}}, Reject: "labelled"},
		{Match: kubeletfake.Match{Name: "web-*"}, Reject: "web"},
		{Match: kubeletfake.Match{Name: "none"}, Default: true},
	})
	var got []string
	for _, name := range []string{"web-a", "db", "web-b", "web-c"} {
		got = append(got, m.Next(newPod(name, "")).Reject)
	}
	if want := []string{"web", "", "second", "web"}; !slices.Equal(got, want) {
		t.Errorf("got scripts %q, want %q", got, want)
	}
	if unmatched := m.Unmatched(); !slices.Equal(unmatched, []int{1}) {
		t.Errorf("unmatched: %v, want [1]", unmatched)
	}
}

func TestWhichScriptAContainerGets(t *testing.T) {
	type scripts = map[string]kubeletfake.ContainerScript
	named := func(name string) kubeletfake.ContainerScript {
		return kubeletfake.ContainerScript{Runs: []kubeletfake.Run{{Message: name}}}
	}
	pod := newPod("p", "")
	pod.Spec.InitContainers = []corev1.Container{{Name: "init"}, {Name: "step-init"}}
	pod.Spec.Containers = []corev1.Container{
		{Name: "app"}, {Name: "step-1"}, {Name: "step-2"}, {Name: "step-3", Image: "host/a/nop:1"}, {Name: "slow"},
	}
	script := kubeletfake.NewMatcher([]kubeletfake.PodScript{
		{Containers: scripts{"*": named("star"), "step-*": named("glob"), "step-2": named("exact"), "slow": {Pull: &kubeletfake.Pull{}}}},
		{Containers: scripts{"slow": named("default")}, Images: scripts{"*nop*": named("image")}, Default: true},
	}).Next(pod)
	for container, want := range map[string]string{
		"init": "", "step-init": "glob", "app": "star", "step-1": "glob", "step-2": "exact", "step-3": "image", "slow": "default",
	} {
		var got string
		if runs := script.For(pod, container).Runs; len(runs) > 0 {
			got = runs[0].Message
		}
		if got != want {
			t.Errorf("%s got the script %q, want %q", container, got, want)
		}
	}
	if script.For(pod, "slow").Pull == nil {
		t.Error("the default replaced the pod's own pull")
	}
}
