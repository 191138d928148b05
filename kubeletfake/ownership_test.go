package kubeletfake_test

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/podsim/podsim/kubeletfake"
)

func nodeOf(name, machineID string, labels map[string]string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		Status:     corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{MachineID: machineID}},
	}
}

var fakeLabel = map[string]string{kubeletfake.FakeNodeKey: "true"}

func writesOf(client *fake.Clientset) (writes []string) {
	for _, a := range client.Actions() {
		if !slices.Contains([]string{"get", "list", "watch"}, a.GetVerb()) {
			writes = append(writes, a.GetVerb()+" "+a.GetResource().Resource)
		}
	}
	return writes
}

func TestRefusesWhatIsRealBeforeAnyWrite(t *testing.T) {
	stranded := newPod("db", "")
	stranded.ResourceVersion = "7"
	for name, c := range map[string]struct {
		existing runtime.Object
		bind     bool
	}{
		"a real node":                     {existing: nodeOf("node-1", "abc", nil)},
		"a node that has not reported":    {existing: nodeOf("node-1", "", nil)},
		"a fake node that is real by now": {existing: nodeOf("node-1", "abc", fakeLabel)},
		"a pod of an unregistered node":   {existing: stranded},
		"binding beside a real node":      {existing: nodeOf("other", "abc", nil), bind: true},
	} {
		client := fake.NewClientset(c.existing)
		err := kubeletfake.New(client, kubeletfake.Options{Nodes: []string{"free", "node-1"}, Bind: c.bind}).Start(t.Context())
		if writes := writesOf(client); !errors.Is(err, kubeletfake.ErrRealNode) || len(writes) > 0 {
			t.Errorf("%s: got %v after %q", name, err, writes)
		}
	}
}

func TestNodesAreMarkedAndTaintedUnlessAsked(t *testing.T) {
	client := fake.NewClientset(nodeOf("given", "", fakeLabel), nodeOf("real", "abc", nil))
	for _, untainted := range []bool{false, true, false} {
		o := kubeletfake.Options{Nodes: []string{"new", "given"}, Untainted: untainted}
		if err := kubeletfake.New(client, o).Register(t.Context()); err != nil {
			t.Fatal(err)
		}
		want := []corev1.Taint{{Key: kubeletfake.FakeNodeKey, Value: "true", Effect: corev1.TaintEffectNoSchedule}}
		if untainted {
			want = nil
		}
		for _, name := range o.Nodes {
			node, err := client.CoreV1().Nodes().Get(t.Context(), name, metav1.GetOptions{})
			if err != nil || node.Labels[kubeletfake.FakeNodeKey] != "true" || !slices.Equal(node.Spec.Taints, want) {
				t.Errorf("untainted %t: %s has %v and %v, %v", untainted, name, node.Labels, node.Spec.Taints, err)
			}
		}
	}
}

func TestATaintedNodeHasNoInternalAddress(t *testing.T) {
	for untainted, want := range map[bool]corev1.NodeAddressType{false: corev1.NodeExternalIP, true: corev1.NodeInternalIP} {
		client := fake.NewClientset()
		options := kubeletfake.Options{Nodes: []string{"n"}, Untainted: untainted}
		if err := kubeletfake.New(client, options).Register(t.Context()); err != nil {
			t.Fatal(err)
		}
		node, err := client.CoreV1().Nodes().Get(t.Context(), "n", metav1.GetOptions{})
		if err != nil || len(node.Status.Addresses) != 2 || node.Status.Addresses[0].Type != want {
			t.Errorf("untainted %t: the addresses are %v, %v", untainted, node.Status.Addresses, err)
		}
	}
}

func TestStopsWhenARealNodeComes(t *testing.T) {
	for name, come := range map[string]func(standAlone) error{
		"a real kubelet takes the Node over": func(s standAlone) error {
			_, err := s.client.CoreV1().Nodes().UpdateStatus(s.Context(), nodeOf("node-1", "abc", fakeLabel), metav1.UpdateOptions{})
			return err
		},
		"the Node is replaced": func(s standAlone) error {
			s.must(s.client.CoreV1().Nodes().Delete(s.Context(), "node-1", metav1.DeleteOptions{}))
			_, err := s.client.CoreV1().Nodes().Create(s.Context(), nodeOf("node-1", "", nil), metav1.CreateOptions{})
			return err
		},
		"another joins": func(s standAlone) error {
			_, err := s.client.CoreV1().Nodes().Create(s.Context(), nodeOf("other", "abc", nil), metav1.CreateOptions{})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, kubeletfake.Options{Alone: name == "another joins"}, func(s standAlone) {
				synctest.Wait()
				s.must(come(s))
				synctest.Wait()
				s.create(newPod("p", ""))
				s.client.ClearActions()
				time.Sleep(10 * time.Minute)
				<-s.kubelet.Done()
				if writes := writesOf(s.client); !errors.Is(s.kubelet.Err(), kubeletfake.ErrRealNode) || len(writes) > 0 {
					s.Errorf("got %v, and then %q", s.kubelet.Err(), writes)
				}
			})
		})
	}
}
