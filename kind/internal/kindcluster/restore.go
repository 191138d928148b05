package kindcluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/podsim/podsim/kubeletfake"
)

const (
	readyTimeout      = 4 * time.Minute
	readyPollInterval = 500 * time.Millisecond
)

// Snapshot notes how the workers are now. Restore puts them back so, whatever was done to them
// since, and waits until they take pods again.
func (c *Cluster) Snapshot(ctx context.Context) (restore func(context.Context) error, err error) {
	var before []*corev1.Node
	for name := range c.workers {
		node, err := c.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		before = append(before, node)
	}
	return func(ctx context.Context) error {
		for _, node := range before {
			if err := c.restart(ctx, node.Name, node.UID); err != nil {
				return err
			}
			if err := retry.RetryOnConflict(retry.DefaultRetry, func() error { return c.reset(ctx, node) }); err != nil {
				return err
			}
		}
		return c.awaitReady(ctx)
	}, nil
}

// restart starts a worker's services, and waits for its Node to exist.
func (c *Cluster) restart(ctx context.Context, name string, uid types.UID) error {
	worker := c.workers[name]
	if err := worker.Recover(ctx); err != nil {
		return err
	}
	if err := worker.Relieve(ctx, ""); err != nil {
		return err
	}
	if node, err := c.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{}); err == nil && node.UID == uid {
		return nil
	}
	// A kubelet registers only as it starts.
	if err := worker.Do(ctx, kubeletfake.Up); err != nil {
		return err
	}
	return c.await(ctx, name, func(*corev1.Node) error { return nil })
}

func (c *Cluster) reset(ctx context.Context, was *corev1.Node) error {
	node, err := c.Client.CoreV1().Nodes().Get(ctx, was.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	node.Labels, node.Spec.Unschedulable = was.Labels, was.Spec.Unschedulable
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return !isCondition(t) && !slices.ContainsFunc(was.Spec.Taints, func(had corev1.Taint) bool { return had.MatchTaint(&t) })
	})
	_, err = c.Client.CoreV1().Nodes().Update(ctx, node, metav1.UpdateOptions{})
	return err
}

// isCondition reports whether the control plane sets and lifts the taint.
func isCondition(t corev1.Taint) bool { return strings.HasPrefix(t.Key, "node.kubernetes.io/") }

func (c *Cluster) awaitReady(ctx context.Context) error {
	for name := range c.workers {
		if err := c.await(ctx, name, takesPods); err != nil {
			return err
		}
	}
	return nil
}

func takesPods(node *corev1.Node) error {
	if i := slices.IndexFunc(node.Spec.Taints, isCondition); i >= 0 {
		return fmt.Errorf("it has the taint %s", node.Spec.Taints[i].Key)
	}
	ready := false
	for _, condition := range node.Status.Conditions {
		switch holds := condition.Status == corev1.ConditionTrue; {
		case condition.Type == corev1.NodeReady:
			ready = holds
		case holds && strings.HasSuffix(string(condition.Type), "Pressure"):
			return fmt.Errorf("it has %s", condition.Type)
		}
	}
	if !ready {
		return errors.New("it is not Ready")
	}
	return nil
}

func (c *Cluster) await(ctx context.Context, name string, check func(*corev1.Node) error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, readyPollInterval, readyTimeout, true, func(ctx context.Context) (bool, error) {
		var node *corev1.Node
		if node, last = c.Client.CoreV1().Nodes().Get(ctx, name, metav1.GetOptions{}); last == nil {
			last = check(node)
		}
		return last == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for node %s: %w: %w", name, err, last)
	}
	return nil
}
