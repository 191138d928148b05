package sim_test

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// A pod is killed for want of memory after a day, which takes milliseconds.
func ExampleMemory() {
	spec := &sim.Spec{Scripts: []kubeletfake.PodScript{{
		Containers: map[string]kubeletfake.ContainerScript{"app": {Runs: []kubeletfake.Run{{
			After: 24 * time.Hour, OOMKill: kubeletfake.OOMMain,
		}}}},
	}}}
	err := sim.Memory().Run(context.Background(), spec, func(ctx context.Context, cluster *sim.Cluster) error {
		err := cluster.Env().Client.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Env().Namespace, Name: "p"},
			Spec: corev1.PodSpec{
				RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "app", Image: "app:1"}},
			},
		})
		for more := true; more && err == nil; {
			var entry trace.Entry
			entry, more, err = cluster.Next(ctx, 48*time.Hour)
			if entry.Object != nil && entry.Object.Pod() != nil && entry.Object.Pod().Status.Phase == corev1.PodFailed {
				fmt.Println(entry.At.Round(time.Hour), entry.Object.Pod().Status.ContainerStatuses[0].State.Terminated.Reason)
				break
			}
		}
		return err
	})
	if err != nil {
		panic(err)
	}
	// Output: 24h0m0s OOMKilled
}
