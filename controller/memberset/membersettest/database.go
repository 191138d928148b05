package membersettest

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/controller/internal/podstatus"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// answers are what scenarios have made the database say, by namespace and then by a member's pod name.
type answers map[string]map[string]string

func (a answers) about(pod *corev1.Pod) string { return a[pod.Namespace][pod.Name] }

// The controller learns of a change to this only on its next pass.
var databaseState = podsimtest.Outside[answers]{Name: "database"}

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

func (d database) View(_ context.Context, _ *ms.MemberSet, pods []*corev1.Pod) (map[string]ms.View, error) {
	told, err := databaseState.Get(d.env)
	if err != nil {
		return nil, err
	}
	views := make(map[string]ms.View, len(pods))
	for _, pod := range pods {
		if told.about(pod) == viewError {
			return nil, errors.New("the database does not answer")
		}
		views[pod.Name] = viewOf(told, pod)
	}
	return views, nil
}

func viewOf(told answers, pod *corev1.Pod) ms.View {
	nodeLost := podstatus.Is(pod, corev1.ContainersReady) && !podstatus.Is(pod, corev1.PodReady)
	return ms.View{
		Reachable:   serverRuns(pod) && !nodeLost && told.about(pod) != viewUnreachable,
		Maintenance: told.about(pod) == viewMaintenance,
	}
}

// answersAt also reads traces that were stored when the answers were kept in a ConfigMap.
func answersAt(s *properties.State) answers {
	key := types.NamespacedName{Namespace: s.Object.Meta().Namespace, Name: "database-view"}
	if stored := trace.As[corev1.ConfigMap](s.World.Get(configMapKind, key)); stored != nil {
		return answers{key.Namespace: stored.Data}
	}
	return databaseState.At(s)
}

func tellDatabase(_ context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
	set := trace.As[ms.MemberSet](subject)
	id, err := memberID(set, args["member"])
	if err != nil {
		return err
	}
	return databaseState.Update(env, func(told *answers) error {
		if *told == nil {
			*told = answers{}
		}
		if (*told)[set.Namespace] == nil {
			(*told)[set.Namespace] = map[string]string{}
		}
		(*told)[set.Namespace][ms.PodName(set.Name, id)] = args["view"]
		return nil
	})
}
