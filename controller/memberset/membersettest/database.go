package membersettest

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/podsim/podsim/controller/internal/kube"
	"github.com/podsim/podsim/controller/internal/podstatus"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// viewMap is the ConfigMap that holds what scenarios have made the database say, by a member's pod
// name. The controller does not watch it, so it learns of a change only on its next pass.
const viewMap = "database-view"

// What the database can be made to say of a member.
const (
	viewNormal      = "normal"
	viewUnreachable = "unreachable"
	viewMaintenance = "maintenance"
	viewError       = "error" // the whole request fails
)

// database stands in for the database. Unless it is told otherwise, it reaches
// each member whose server runs on a node that still answers.
type database struct{ env sim.Env }

func (d database) View(ctx context.Context, set *ms.MemberSet, pods []*corev1.Pod) (map[string]ms.View, error) {
	told, err := kube.Find[corev1.ConfigMap](ctx, d.env.Client, client.ObjectKey{Namespace: set.Namespace, Name: viewMap})
	if err != nil {
		return nil, err
	}
	views := make(map[string]ms.View, len(pods))
	for _, pod := range pods {
		if toldOf(told, pod) == viewError {
			return nil, errors.New("the database does not answer")
		}
		views[pod.Name] = viewOf(told, pod)
	}
	return views, nil
}

func toldOf(told *corev1.ConfigMap, pod *corev1.Pod) string {
	if told == nil {
		return viewNormal
	}
	return told.Data[pod.Name]
}

func viewOf(told *corev1.ConfigMap, pod *corev1.Pod) ms.View {
	nodeLost := podstatus.Is(pod, corev1.ContainersReady) && !podstatus.Is(pod, corev1.PodReady)
	return ms.View{
		Reachable:   serverRuns(pod) && !nodeLost && toldOf(told, pod) != viewUnreachable,
		Maintenance: toldOf(told, pod) == viewMaintenance,
	}
}

func tellDatabase(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
	set := trace.As[ms.MemberSet](subject)
	id, err := memberID(set, args["member"])
	if err != nil {
		return err
	}
	told := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: viewMap}}
	_, err = controllerutil.CreateOrUpdate(ctx, env.Client, told, func() error {
		if told.Data == nil {
			told.Data = map[string]string{}
		}
		told.Data[ms.PodName(set.Name, id)] = args["view"]
		return nil
	})
	return err
}
