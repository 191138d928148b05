package membersettest

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/controller/internal/kube"
	ms "github.com/podsim/podsim/controller/memberset"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

func actions() map[string]scenarios.Action {
	member := scenarios.Param{Name: "member", Default: "1", Examples: []string{"2"}}
	view := scenarios.Param{
		Name: "view", Default: viewUnreachable, Values: []string{viewNormal, viewUnreachable, viewMaintenance, viewError},
	}
	count := scenarios.Param{Name: "count", Type: scenarios.Integer, Default: "2", Examples: []string{"0", "1", "4"}}
	image := scenarios.Param{Name: "image", Default: "podsim.test/database:2", Examples: []string{"podsim.test/database:3"}}
	return map[string]scenarios.Action{
		"rotate": {Params: []scenarios.Param{member}, Run: editSet(rotate)},
		"scale":  {Params: []scenarios.Param{count}, Run: editSet(scale)},
		"upgrade": {Params: []scenarios.Param{image}, Run: editSet(func(set *ms.MemberSet, args map[string]string) error {
			set.Spec.Image = args["image"]
			return nil
		})},
		"database": {Params: []scenarios.Param{member, view}, Run: tellDatabase},
	}
}

type runAction = func(context.Context, sim.Env, *trace.Object, map[string]string) error

func editSet(edit func(*ms.MemberSet, map[string]string) error) runAction {
	return func(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error {
		set := trace.As[ms.MemberSet](subject).DeepCopy()
		edited := set.DeepCopy()
		if err := edit(edited, args); err != nil {
			return err
		}
		return kube.Edit(ctx, env.Client, set, func() { *set = *edited })
	}
}

func rotate(set *ms.MemberSet, args map[string]string) error {
	id, err := memberID(set, args["member"])
	if err != nil {
		return err
	}
	earlier, _ := strconv.Atoi(set.Annotations[ms.RotateAnnotationPrefix+id]) // none counts as zero
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, ms.RotateAnnotationPrefix+id, strconv.Itoa(earlier+1))
	return nil
}

func scale(set *ms.MemberSet, args map[string]string) (err error) {
	if len(set.Spec.Groups) == 0 {
		return errors.New("the set has no group to scale")
	}
	set.Spec.Groups[0].Count, err = strconv.Atoi(args["count"])
	return err
}

// memberID resolves an id, a pod's name, or a place among the members, counted from 1.
// A place that is still empty stands for the member that the first group will put there.
func memberID(set *ms.MemberSet, member string) (string, error) {
	var ids []string
	for _, m := range set.Status.Members {
		if member == m.ID || member == m.PodName {
			return m.ID, nil
		}
		ids = append(ids, m.ID)
	}
	place, err := strconv.Atoi(member)
	switch place = max(place, 1); {
	case err == nil && place <= len(ids):
		return ids[place-1], nil
	case err == nil && len(set.Spec.Groups) > 0:
		return fmt.Sprintf("%s-%d", set.Spec.Groups[0].Name, set.Status.MembersAdded+place-len(ids)), nil
	}
	return "", fmt.Errorf("there is no member %q; there are %q", member, ids)
}
