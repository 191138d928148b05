package podscripts

import (
	"slices"
	"time"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
)

// Choices are what scripts are drawn from.
type Choices struct {
	*verbs.Knowledge
	Containers []Container
	// Pauses are for what may take long, such as a pull. Delays are for the rest.
	Pauses, Delays []time.Duration
	// Repeats are how often a pull or a start fails; each doubles the kubelet's back-off.
	Repeats []int
}

// A Container is one that the target's pods are known to have.
type Container struct {
	Name               string
	HasHooks, Restarts bool
	// Usual is how its runs go when nothing is wrong.
	Usual kubeletfake.Run
}

// Draw returns a script of one of some kinds, for one of the first pods or, if faults may persist, for all.
func (c *Choices) Draw(d verbs.Dice, kinds []Kind) kubeletfake.PodScript {
	script := kubeletfake.PodScript{Match: kubeletfake.Match{Nth: verbs.Choose(d, "nth pod", 1, 1, 1, 2, 3)}}
	persists := c.FaultsPersist && verbs.OneIn(d, 2, "persists")
	if persists {
		script.Match.Nth = 0
	}
	var weighted []Kind
	for _, kind := range kinds {
		weighted = append(weighted, slices.Repeat([]Kind{kind}, kind.Weight)...)
	}
	kind := verbs.Choose(d, "script", weighted...)
	container := verbs.Choose(d, "container", c.Containers...)
	kind.draw(&drawer{d, c, container, persists}, &script)
	return script
}

// ofContainer is the draw of a kind that scripts one container.
func ofContainer(draw func(*drawer) kubeletfake.ContainerScript) func(*drawer, *kubeletfake.PodScript) {
	return func(d *drawer, script *kubeletfake.PodScript) {
		script.Containers = map[string]kubeletfake.ContainerScript{d.container.Name: draw(d)}
	}
}

// A drawer draws one script.
type drawer struct {
	verbs.Dice
	*Choices
	container Container
	// persists has the fault go on for ever.
	persists bool
}

func (d *drawer) delay(label string) time.Duration { return verbs.Choose(d, label, d.Delays...) }

func (d *drawer) reject(script *kubeletfake.PodScript) {
	script.Reject = verbs.Choose(d, "rejection", "OutOfcpu", "OutOfmemory", "NodeAffinity")
}

// failures is how often something fails before it works, where zero is always.
func (d *drawer) failures(label string) int {
	if d.persists {
		return 0
	}
	return verbs.Choose(d, label, d.Repeats...)
}

func (d *drawer) sandbox(script *kubeletfake.PodScript) {
	script.Sandbox = &kubeletfake.Setup{Error: noAddresses, Times: d.failures("failed sandboxes")}
}

func (d *drawer) volumes(script *kubeletfake.PodScript) {
	// A mount is tried again much sooner than all else, so it takes more failures to be as late.
	const moreTries = 2
	script.Volumes = map[string]kubeletfake.Setup{"*": {Error: mountTimesOut, Times: moreTries * d.failures("failed mounts")}}
}

// These are common causes, in the words of a network plugin, a volume's driver and a runtime.
const (
	noAddresses   = "no IP addresses available in range set"
	mountTimesOut = "context deadline exceeded"
	nameReserved  = "failed to reserve container name"
)

func (d *drawer) pull() kubeletfake.ContainerScript {
	failure := verbs.Choose(d, "pull error", kubeletfake.PullNotFound, kubeletfake.PullUnauthorized, kubeletfake.PullRefused,
		kubeletfake.PullCertificate, kubeletfake.PullRateLimited, "")
	pull := &kubeletfake.Pull{Error: failure}
	if failure == "" {
		pull.Takes = verbs.Choose(d, "pull takes", d.Pauses...)
	} else {
		pull.Times = d.failures("failed pulls")
	}
	return kubeletfake.ContainerScript{Pull: pull}
}

func (d *drawer) runs() kubeletfake.ContainerScript {
	runs := []kubeletfake.Run{d.run()}
	if triedAgain := d.container.Restarts || runs[0].CreateError != ""; triedAgain && !d.persists {
		runs = append(slices.Repeat(runs, verbs.Choose(d, "failed runs", d.Repeats...)), d.container.Usual)
	}
	return kubeletfake.ContainerScript{Runs: runs}
}

func (d *drawer) run() kubeletfake.Run {
	run := kubeletfake.Run{WaitFor: d.container.Usual.WaitFor}
	if !verbs.OneIn(d, 4, "ends at once") {
		run.After = d.delay("runs for")
	}
	ways := []string{"exit", "exit", "exit", "logs", "oomKill", "startError", "createError", "slow"}
	if d.ChildOOMKills {
		ways = append(ways, "childOOM", "childOOM")
	}
	switch verbs.Choose(d, "run", ways...) {
	case "exit":
		run.Exit, run.Message = new(d.DrawExitCode(d)), d.DrawMessage(d)
	case "logs":
		run.Exit, run.Logs = new(d.DrawExitCode(d)), d.DrawMessage(d)
	case "oomKill":
		run.OOMKill = kubeletfake.OOMMain
	case "childOOM":
		run.OOMKill, run.Exit = kubeletfake.OOMChild, new(verbs.Choose[int32](d, "exit after a child's OOM", 0, 0, 1))
	case "startError":
		run = kubeletfake.Run{StartError: "no such file or directory"}
	case "createError":
		run = kubeletfake.Run{CreateError: nameReserved}
	default:
		run = d.container.Usual
		if slow := verbs.Choose(d, "ready after", d.Pauses...); run.CreateError == "" {
			run.ReadyAfter = slow
		}
	}
	return run
}

// hook falls back on the other way to be slow to stop, for a container that has no hooks.
func (d *drawer) hook() kubeletfake.ContainerScript {
	if !d.container.HasHooks {
		return d.onTerm()
	}
	hook := &kubeletfake.Hook{Takes: d.delay("hook takes")}
	if d.persists {
		hook.Exit = verbs.Choose[int32](d, "hook exit", 0, 1)
	}
	return kubeletfake.ContainerScript{PostStart: hook, PreStop: hook}
}

func (d *drawer) onTerm() kubeletfake.ContainerScript {
	if verbs.OneIn(d, 2, "ignores SIGTERM") {
		return kubeletfake.ContainerScript{OnTerm: &kubeletfake.OnTerm{Ignore: true}}
	}
	onTerm := &kubeletfake.OnTerm{After: d.delay("on SIGTERM")}
	onTerm.Exit = verbs.Choose[int32](d, "exit on SIGTERM", verbs.TerminatedCode, 0, 1)
	return kubeletfake.ContainerScript{OnTerm: onTerm}
}
