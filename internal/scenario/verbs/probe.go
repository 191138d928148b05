package verbs

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Probe sets what a container's probes answer from now on.
type Probe struct {
	Container
	Readiness *bool `json:"readiness,omitempty"`
	Liveness  *bool `json:"liveness,omitempty"`
	Startup   *bool `json:"startup,omitempty"`
}

func init() {
	define(verb[Probe]{
		name: "probe", help: "Sets what a container's probes answer from now on.",
		container: func(p *Probe) *Container { return &p.Container },
		check: func(c Checker, at yamlfile.Path, p *Probe) {
			given := p.Readiness != nil || p.Liveness != nil || p.Startup != nil
			c.Need(given, at.To("readiness"), `"probe" needs "readiness", "liveness" or "startup"`)
		},
		play: func(ctx context.Context, r *Run, p *Probe) error {
			cause := kubeletfake.Probe{Readiness: p.Readiness, Liveness: p.Liveness, Startup: p.Startup}
			return r.strike(ctx, strike{
				at: p.Container, cause: cause, unfit: p.missingIn, shows: p.shows,
				fault: trace.Fault{Kind: "probe", Detail: manifest.JSON(cause)},
			})
		},
		fits:   func(p *Probe, c *corev1.Container) bool { return p.missingIn(c) == "" },
		faults: probeFaults,
		undo:   undoProbe,
		effect: func(f trace.Fault) Effect { return Effect{Undoes: !strings.Contains(f.Detail, "false")} },
	})
}

// missingIn names a probe that the step sets and the container lacks, or returns "".
func (p *Probe) missingIn(c *corev1.Container) string {
	switch {
	case p.Readiness != nil && c.ReadinessProbe == nil:
		return "readiness probe"
	case p.Liveness != nil && c.LivenessProbe == nil:
		return "liveness probe"
	case p.Startup != nil && c.StartupProbe == nil:
		return "startup probe"
	}
	return ""
}

// shows is false for a failing liveness probe, whose effect is the container's end.
func (p *Probe) shows(_, now *corev1.Pod, container string) bool {
	status := statusOf(now, container)
	return (p.Readiness == nil || status.Ready == *p.Readiness) &&
		(p.Liveness == nil || *p.Liveness) &&
		(p.Startup == nil || !*p.Startup || status.Started != nil && *status.Started)
}

func probeFaults(k *Knowledge) []Fault {
	unready, dead := Probe{Readiness: new(false)}, Probe{Liveness: new(false)}
	choices := []Probe{unready, unready, dead}
	if k.Brief { // the restarts would back off for minutes
		choices = []Probe{unready}
	}
	return []Fault{{
		Name: "probe", Weight: 3, SoakWeight: 15, SoakLasts: 20 * time.Second, Aim: AtContainer,
		Draw: drawing(func(d Dice) Step { return Step{Probe: new(Choose(d, "probe", choices...))} }),
	}}
}

func undoProbe(p *Probe) []Step {
	passing := func(answer *bool) *bool {
		if answer == nil || *answer {
			return nil
		}
		return new(true)
	}
	undo := Probe{Container: p.Container, Readiness: passing(p.Readiness), Liveness: passing(p.Liveness), Startup: passing(p.Startup)}
	if undo == (Probe{Container: p.Container}) {
		return nil
	}
	return []Step{{Probe: &undo}}
}
