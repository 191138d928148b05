package live

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/runspec"
)

// guardEgress lets the API server reach the controller's webhooks during a run, and logs each other address that it tries.
//
// The returned function ends that, and gives the run's outcome. A call that was refused makes it an error: a webhook
// that may be ignored would otherwise go unnoticed, and any other would fail the controller's requests.
func (c *connection) guardEgress(spec *runspec.Spec, front webhookFront) (conclude func(error) error) {
	if c.plane == nil {
		return func(err error) error { return err }
	}
	var mu sync.Mutex
	var seen, unexpected []string
	end := c.plane.Egress().Route(front.route, func(address string) {
		mu.Lock()
		defer mu.Unlock()
		if slices.Contains(seen, address) {
			return
		}
		seen = append(seen, address)
		if spec.Log != nil {
			spec.Log(runspec.LogLine{At: front.journal.Now(), Text: "[podsim] the API server may not dial " + address})
		}
		// That fake pods have no network, and that a stripped target's webhooks are not called, is as asked.
		if !stripsWebhooks(spec) && !c.isPodAddress(address) {
			unexpected = append(unexpected, c.describe(address))
		}
	})
	return func(err error) error {
		end()
		if len(unexpected) == 0 {
			return err
		}
		refusal := fmt.Errorf("podsim kept the API server from dialling %s, which a webhook, an APIService or a proxy request named. "+
			"A webhook is called only if the target's `webhooks` gives it a port, or its manager serves it", strings.Join(unexpected, ", "))
		if err != nil {
			// As text, since what followed from the refusal is no verdict on the controller.
			return fmt.Errorf("%w. After that: %s", refusal, err.Error())
		}
		return refusal
	}
}

// describe adds the Service that has an address, if one does.
func (c *connection) describe(address string) string {
	objects, _ := c.watcher.Objects()
	if callee, _ := calleeAt(address, objects); callee.Service != "" {
		return fmt.Sprintf("%s (%s)", address, callee)
	}
	return address
}

func (c *connection) isPodAddress(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	objects, _ := c.watcher.Objects()
	return err == nil && slices.ContainsFunc(objects, func(o changes.Stored) bool {
		pod, ok := o.Value().(*corev1.Pod)
		return ok && pod.Status.PodIP == parsed.Addr().String()
	})
}
