package kubeletfake_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/podsim/podsim/kubeletfake"
)

// A pod is OOM-killed, and only a later write says that it has failed.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	client := fake.NewClientset() // or any other kubernetes.Interface

	kubelet := kubeletfake.New(client, kubeletfake.Options{Fast: true})
	if err := kubelet.Start(ctx); err != nil {
		panic(err)
	}

	pods := client.CoreV1().Pods("default")
	changes, _ := pods.Watch(ctx, metav1.ListOptions{})
	pod, _ := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "job"},
		Spec: corev1.PodSpec{
			NodeName: "node-1", RestartPolicy: corev1.RestartPolicyNever,
			Containers: []corev1.Container{{Name: "app", Image: "app:1"}},
		},
	}, metav1.CreateOptions{})
	for errors.Is(kubelet.Inject(ctx, pod, "app", kubeletfake.OOMKill{}), kubeletfake.ErrNotRunning) {
		time.Sleep(time.Millisecond)
	}

	for pod.Status.Phase != corev1.PodFailed {
		pod = (<-changes.ResultChan()).Object.(*corev1.Pod)
		for _, s := range pod.Status.ContainerStatuses {
			if end := s.State.Terminated; end != nil {
				fmt.Println(pod.Status.Phase, end.Reason, end.ExitCode)
			}
		}
	}
	// Output:
	// Running OOMKilled 137
	// Failed OOMKilled 137
}

// A script says how pods behave from their start. Here the registry lacks an image.
func ExamplePodScript() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	client := fake.NewClientset()

	missing := kubeletfake.PodScript{Images: map[string]kubeletfake.ContainerScript{
		"*:typo": {Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound}},
	}}
	kubelet := kubeletfake.New(client, kubeletfake.Options{Scripts: []kubeletfake.PodScript{missing}, Bind: true, Fast: true})
	if err := kubelet.Start(ctx); err != nil {
		panic(err)
	}

	pods := client.CoreV1().Pods("default")
	changes, _ := pods.Watch(ctx, metav1.ListOptions{})
	pod, _ := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:typo"}}},
	}, metav1.CreateOptions{})

	for pod.Status.PodIP == "" {
		pod = (<-changes.ResultChan()).Object.(*corev1.Pod)
		for _, s := range pod.Status.ContainerStatuses {
			fmt.Println(pod.Status.Phase, s.State.Waiting.Reason)
		}
	}
	// Output:
	// Pending ContainerCreating
	// Pending ErrImagePull
}
