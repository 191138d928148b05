package kindcluster

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

// fakeNodes add room for pods, at next to no cost.
type fakeNodes struct {
	*kubeletfake.Kubelet
	names  []string
	client kubernetes.Interface
	stop   context.CancelFunc
}

func (c *Cluster) addFakeNodes(ctx context.Context, spec *sim.Spec) (*fakeNodes, error) {
	f := &fakeNodes{client: c.Client}
	for n := len(c.workers) + 1; n <= spec.Nodes; n++ {
		f.names = append(f.names, runspec.NodeName(n))
	}
	f.Kubelet = kubeletfake.New(c.Client, kubeletfake.Options{
		Nodes: f.names, Scripts: spec.Scripts, Seed: spec.Seed, Vary: spec.Vary, Kubernetes: spec.Kubernetes,
	})
	ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := f.Start(ctx); err != nil {
		if errors.Is(err, kubeletfake.ErrRealNode) { // It has made nothing, and what has those names is not podsim's.
			f.stop()
			return nil, err
		}
		return nil, errors.Join(err, f.remove())
	}
	return f, nil
}

func (f *fakeNodes) has(name string) bool { return f != nil && slices.Contains(f.names, name) }

// remove takes the nodes' pods too, such as those of DaemonSets, which would linger for a minute.
func (f *fakeNodes) remove() error {
	f.stop()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	core := f.client.CoreV1()
	errs := []error{f.Err()}
	for _, name := range f.names {
		node, err := core.Nodes().Get(ctx, name, metav1.GetOptions{})
		if client.IgnoreNotFound(err) != nil || err == nil && !kubeletfake.IsFake(node) {
			errs = append(errs, err)
			continue
		}
		errs = append(errs, client.IgnoreNotFound(core.Nodes().Delete(ctx, name, metav1.DeleteOptions{})))
		errs = append(errs, core.Pods(metav1.NamespaceSystem).DeleteCollection(ctx, *metav1.NewDeleteOptions(0),
			metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", name).String()}))
	}
	return errors.Join(errs...)
}
