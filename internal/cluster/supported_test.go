package cluster_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/sim"
)

func TestCapabilitiesDecideWhatIsSupported(t *testing.T) {
	without := sim.Spec{Without: []string{"job", "scheduler"}}
	processes := sim.Spec{Controller: &sim.Controller{Processes: []sim.Process{{}}}}
	hooked := sim.Spec{Controller: &sim.Controller{Webhooks: map[string]string{"hooks": "port"}}}
	stripped := sim.Spec{Controller: &sim.Controller{Webhooks: map[string]string{"hooks": "port"}, StripWebhooks: true}}
	for name, c := range map[string]struct {
		can     sim.Capabilities
		spec    sim.Spec
		says    string // "" if it is supported
		skipped bool
	}{
		"without stand-ins":         {spec: without},
		"without real controllers":  {sim.Capabilities{RealControlPlane: true}, without, "cannot do without job, scheduler", true},
		"processes":                 {can: sim.Capabilities{Processes: true}, spec: processes},
		"processes on memory":       {sim.Memory().Capabilities(), processes, "needs a real API server", false},
		"webhooks":                  {spec: hooked},
		"webhooks with real nodes":  {sim.Capabilities{RealNodes: true}, hooked, "cannot call webhooks", true},
		"stripped, with real nodes": {can: sim.Capabilities{RealNodes: true}, spec: stripped},
	} {
		err := cluster.CheckSupported(c.can, &c.spec)
		_, skipped := errors.AsType[*sim.UnsupportedError](err)
		if (err == nil) != (c.says == "") || !strings.Contains(fmt.Sprint(err), c.says) || skipped != c.skipped {
			t.Errorf("%s: got %#v", name, err)
		}
	}
}
