package workspacetest

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/controller/workspace"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// nodePoll is how often the daemon asks whether its node is back, which no object need show.
const nodePoll = 10 * time.Second

// A job is one of the node daemon's two tasks.
type job struct {
	// option says how it goes: ok, fail or hang. With "Takes" appended, it says for how long.
	option   string
	ok, fail metav1.Condition
}

func daemonOptions() []scenarios.Param {
	outcomes := []string{"ok", "fail", "hang"}
	return []scenarios.Param{
		{Name: "content", Values: outcomes, Default: "ok"},
		{Name: "backup", Values: outcomes, Default: "ok"},
		{Name: "contentTakes", Type: scenarios.Duration, Default: "0s", Examples: []string{"5s"}},
		{Name: "backupTakes", Type: scenarios.Duration, Default: "0s", Examples: []string{"5s", "40s"}},
	}
}

// nodeDaemon restores a workspace's content and backs it up. All that it knows is in the workspace's status.
func nodeDaemon() sim.StandIn {
	return sim.StandIn{
		Name: "node-daemon",
		Keys: func(changed *trace.Object) []types.NamespacedName {
			if changed.GroupVersionKind().Kind != workspace.Kind || jobFor(trace.As[workspace.Workspace](changed)) == nil {
				return nil
			}
			return []types.NamespacedName{changed.Key()}
		},
		Reconcile: work,
	}
}

func jobFor(w *workspace.Workspace) *job {
	phase := w.Status.Phase
	switch {
	case (phase == workspace.Creating || phase == workspace.Initializing) && w.Condition(workspace.ContentReady).Status == "":
		return &job{"content", isTrue(workspace.ContentReady, "InitializationSuccess", ""), metav1.Condition{
			Type: workspace.ContentReady, Status: metav1.ConditionFalse,
			Reason: workspace.InitializationFailure, Message: "cannot initialize the content: the repository is unreachable",
		}}
	case phase == workspace.Stopping && backupOwed(w):
		return &job{
			"backup", isTrue(workspace.BackupComplete, "BackupComplete", ""),
			isTrue(workspace.BackupFailure, "BackupFailed", "cannot upload the backup: the bucket is full"),
		}
	default:
		return nil
	}
}

func work(ctx context.Context, env sim.Env, key types.NamespacedName) (time.Duration, error) {
	var w workspace.Workspace
	if err := env.Client.Get(ctx, key, &w); err != nil {
		return 0, client.IgnoreNotFound(err)
	}
	j := jobFor(&w)
	if j == nil || env.Options[j.option] == "hang" || w.Status.Since == nil {
		return 0, nil
	}
	takes, err := time.ParseDuration(env.Options[j.option+"Takes"])
	if err != nil {
		return 0, err
	}
	if left := time.Until(w.Status.Since.Add(takes)); left > 0 {
		return left, nil
	}
	if !env.NodeUp(w.Status.Runtime.NodeName) {
		return nodePoll, nil
	}
	result := j.ok
	if env.Options[j.option] == "fail" {
		result = j.fail
	}
	if err := setConditions(ctx, env.Client, &w, result); !apierrors.IsConflict(err) {
		return 0, err
	}
	return 0, nil // The write that won brings it back here.
}
