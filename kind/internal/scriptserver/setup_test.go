package scriptserver

import (
	"reflect"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake"
)

func attempts(p *scriptedPod, volume string) []string {
	return []string{p.attemptSetup(volume), p.attemptSetup(volume), p.attemptSetup(volume)}
}

func TestAScriptedVolumeGetsACompanionThatFails(t *testing.T) {
	n, _ := testNamespace(t, kubeletfake.PodScript{Volumes: map[string]kubeletfake.Setup{
		"d*": {Error: "always"}, "data": {Error: "twice", Times: 2}, "other": {},
	}})
	written := podOf("app", "app")
	written.Spec.Volumes = []corev1.Volume{{Name: "data"}, {Name: "db"}, {Name: "dormant"}, {Name: "other"}}
	written.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data"}, {Name: "db"}, {Name: "other"}}
	pod := admitted(t, n, written)
	if len(pod.Spec.Volumes) != 6 || !reflect.DeepEqual(pod.Spec.Volumes[:4], written.Spec.Volumes) {
		t.Fatalf("the volumes are %+v", pod.Spec.Volumes)
	}
	for volume, want := range map[string][]string{
		"podsim-data": {"twice", "twice", ""}, "podsim-db": {"always", "always", "always"}, sandbox: {"", "", ""},
	} {
		if got := attempts(n.pod("p"), volume); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", volume, got, want)
		}
	}
	again := written.DeepCopy()
	if err := n.admitUpdate(t.Context(), again, pod); err != nil || !reflect.DeepEqual(again.Spec.Volumes, pod.Spec.Volumes) ||
		!reflect.DeepEqual(again.Spec.Containers[0].VolumeMounts, pod.Spec.Containers[0].VolumeMounts) {
		t.Errorf("applied again, the spec is %+v, %v", again.Spec, err)
	}
}

func TestASandboxCannotFailOnTheNodesNetwork(t *testing.T) {
	for _, hostNetwork := range []bool{false, true} {
		n, _ := testNamespace(t, kubeletfake.PodScript{Sandbox: &kubeletfake.Setup{Error: "once", Times: 1}})
		written := podOf("app", "app")
		written.Spec.HostNetwork = hostNetwork
		admitted(t, n, written)
		if got := attempts(n.pod("p"), sandbox); !slices.Equal(got, []string{"once", "", ""}) || (n.Unrealised() != "") != hostNetwork {
			t.Errorf("hostNetwork %t: got %q, and unrealised is %q", hostNetwork, got, n.Unrealised())
		}
	}
}

func TestAnEphemeralContainerGetsTheStubOnce(t *testing.T) {
	n, _ := testNamespace(t)
	old := admitted(t, n, podOf("app", "app"))
	for _, name := range []string{"first", "second"} {
		pod := old.DeepCopy()
		pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers,
			corev1.EphemeralContainer{EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: name, Image: "debug"}})
		if err := n.admitEphemeral(t.Context(), pod, old); err != nil {
			t.Fatal(err)
		}
		all := containers(pod)
		if !RunsStub(pod, name) || all[len(all)-1].Resources.Limits != nil || !reflect.DeepEqual(all[:len(all)-1], containers(old)) {
			t.Errorf("with %s, the spec is %+v", name, pod.Spec)
		}
		old = pod
	}
}

func TestWhatOnlyTheFakeKubeletCanFollowIsRefused(t *testing.T) {
	for _, s := range []kubeletfake.PodScript{
		{Reject: "OutOfcpu", RejectMessage: "no"}, {Containers: byKey{"app": {Uses: &kubeletfake.Usage{Memory: "1Gi"}}}},
	} {
		if Unrealisable([]kubeletfake.PodScript{s}) == "" {
			t.Errorf("%+v is accepted", s)
		}
	}
}
