package verbs

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
)

var shortages = map[kubeletfake.Resource]struct {
	outage    Outage
	condition corev1.NodeConditionType
}{
	kubeletfake.Memory: {ShortOfMemory, corev1.NodeMemoryPressure},
	kubeletfake.Disk:   {ShortOfDisk, corev1.NodeDiskPressure},
	kubeletfake.PID:    {ShortOfPIDs, corev1.NodePIDPressure},
}

func checkPressure(c Problems, at yamlfile.Path, n *Node) {
	for _, given := range (yamlfile.Encoder{}).Entries(n.Pressure) {
		if n.Action != NodePressure && (n.Action != NodeRelieve || given.Key != "resource") {
			c.Fail(at.To(given.Key), `%q needs "action: pressure"`, given.Key)
		}
	}
	CheckQuantity(c, at.To("threshold"), n.Threshold)
	CheckQuantity(c, at.To("available"), n.Available)
}

// CheckQuantity reports an amount that is given, and is no quantity or a negative one.
func CheckQuantity(c Problems, at yamlfile.Path, text string) {
	if quantity, err := resource.ParseQuantity(text); text != "" && (err != nil || quantity.Sign() < 0) {
		c.Fail(at, "%s is not an amount such as 100Mi", suggest.Quote(text))
	}
}

func (k *Knowledge) drawPressure(d Dice) Step {
	node := Node{Action: NodePressure}
	node.Resource = Choose(d, "resource", kubeletfake.Memory, kubeletfake.Disk, kubeletfake.PID)
	if !k.Brief && !k.Backend.RealNodes { // only the fake kubelet can be told how its race ends
		node.Outcome = Choose(d, "outcome", "", kubeletfake.EvictKilled, kubeletfake.EvictUnknown)
	}
	return Step{Node: &node}
}

// setPressure ends once the Node shows the change, or at once if its kubelet cannot say.
func (r *Run) setPressure(ctx context.Context, name string, step *Node) (err error) {
	effect := step.effect()
	if effect.Undoes {
		err = r.Cluster.Relieve(ctx, name, step.Resource)
	} else {
		err = r.Cluster.Pressure(ctx, name, step.Pressure)
	}
	if err != nil {
		return err
	}
	if r.Outages.Has(name, Frozen) {
		return r.catchUp(ctx)
	}
	for _, of := range step.Resource.Values() {
		if s := shortages[kubeletfake.Resource(of)]; s.outage&(effect.Begins|effect.Ends) != 0 {
			if err := r.awaitNode(ctx, name, s.condition, !effect.Undoes); err != nil {
				return err
			}
		}
	}
	return nil
}
