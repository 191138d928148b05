package suggest

import (
	"strings"
	"testing"
)

func TestSlips(t *testing.T) {
	for _, c := range []struct {
		name   string
		isSlip func(a, b string) bool
		want   bool
		pairs  string
	}{
		{"words", IsSlip, true, "Faild/Failed ready/Ready Raedy/Ready Complote/Complete Suceded/Succeeded Suspend/Suspended"},
		{"words", IsSlip, false, "Ready/Ready Healthy/Unhealthy Degraded/Upgraded Restored/Restarted Step1/Step2 Stopping/Stopped A/B " +
			"Up/Uh"},
		{"names", IsNameSlip, true, "wss-a/ws-a wbe/web ap/app"},
		{"names", IsNameSlip, false, "ws-a/ws-b web-1/web-10 web/web2 worker/worker-a"},
	} {
		for pair := range strings.FieldsSeq(c.pairs) {
			if a, b, _ := strings.Cut(pair, "/"); c.isSlip(a, b) != c.want || c.isSlip(b, a) != c.want {
				t.Errorf("%s %s: want %t", c.name, pair, c.want)
			}
		}
	}
}
