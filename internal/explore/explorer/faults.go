package explorer

import (
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// simplestFirst orders the verbs for drawing, since a draw shrinks towards the first. A verb that it lacks comes last.
var simplestFirst = []string{
	"exit", "kill", "oomKill", "loseContainer", "probe", "evict", "create", "delete", "patch", "do", verbs.OwnSteps,
	"node", "api", "watch", "controller", "answer",
}

func rank(f verbs.Fault) int {
	verb, _, _ := strings.Cut(f.Name, "/")
	if at := slices.Index(simplestFirst, verb); at >= 0 {
		return at
	}
	return len(simplestFirst)
}

// needsPod reports whether a fault of the table strikes a pod. The target's own steps are drawn whatever is known of its pods.
func needsPod(f verbs.Fault) bool { return atPod(f.Aim) && f.Name != verbs.OwnSteps }

func atPod(aim verbs.Aim) bool { return aim == verbs.AtPod || aim == verbs.AtContainer }

// faultsFor returns the faults that can strike a target and that it does not avoid, those on pods first.
func faultsFor(s *survey) []verbs.Fault {
	all := verbs.Faults(&s.Knowledge)
	slices.SortStableFunc(all, func(a, b verbs.Fault) int { return rank(a) - rank(b) })
	var onPods, others []verbs.Fault
	for _, f := range all {
		switch {
		case f.Weight == 0 || f.Unavailable != "" || s.Avoids(f.Name):
		case needsPod(f) && len(s.containers) == 0:
		case f.OnController && s.WritesNothing && (!s.hasWebhooks || !strings.HasPrefix(f.Name, "controller/")):
		case needsPod(f):
			onPods = append(onPods, f)
		default:
			others = append(others, f)
		}
	}
	return append(onPods, others...)
}

// scriptKindsFor returns the kinds of pod script that can strike a target and that it does not avoid.
func scriptKindsFor(s *survey) []podscripts.Kind {
	return slices.DeleteFunc(slices.Clone(podscripts.Kinds), func(kind podscripts.Kind) bool {
		return len(s.containers) == 0 || s.Avoids(kind.Name())
	})
}
