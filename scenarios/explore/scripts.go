package explore

import (
	"slices"
	"time"

	"github.com/podsim/podsim/kubeletfake"
)

// scriptKinds returns the kinds of script that the target allows, each as often as it is to be drawn.
func (e *Explorer) scriptKinds() []string {
	return slices.DeleteFunc(
		[]string{"runs", "runs", "runs", "pull", "pull", "onTerm", "reject", "hook"},
		func(kind string) bool { return len(e.survey.containers) == 0 || e.avoids("pods/"+kind) })
}

// drawScripts scripts the pods of about half of all runs.
func (e *Explorer) drawScripts(d dice) []kubeletfake.PodScript {
	kinds := e.scriptKinds()
	if len(kinds) == 0 || !d.oneIn(2, "scripted") {
		return nil
	}
	return several(d, "scripts", 1, 2, func(d dice) kubeletfake.PodScript {
		script := kubeletfake.PodScript{Match: kubeletfake.Match{Nth: choose(d, "nth pod", 1, 1, 1, 2, 3)}}
		persists := e.target.Exploration.FaultsPersist && d.oneIn(2, "persists")
		if persists {
			script.Match.Nth = 0
		}
		kind := choose(d, "script", kinds...)
		if kind == "reject" {
			script.Reject = choose(d, "rejection", "OutOfcpu", "OutOfmemory", "NodeAffinity")
			return script
		}
		c := choose(d, "container", e.survey.containers...)
		script.Containers = map[string]kubeletfake.ContainerScript{c.name: e.drawContainerScript(d, kind, c, persists)}
		return script
	})
}

func (e *Explorer) drawContainerScript(d dice, kind string, c container, persists bool) (script kubeletfake.ContainerScript) {
	delay := func(label string) time.Duration {
		return choose(d, label, e.pace.pauses[:min(8, len(e.pace.pauses))]...)
	}
	switch {
	case kind == "pull":
		script.Pull = &kubeletfake.Pull{Error: choose(d, "pull error", kubeletfake.PullNotFound, kubeletfake.PullUnauthorized, kubeletfake.PullRefused, "")}
		if script.Pull.Error == "" {
			script.Pull.Takes = choose(d, "pull takes", e.pace.pauses...)
		} else if !persists {
			script.Pull.Times = choose(d, "failed pulls", e.pace.repeats...)
		}
	case kind == "runs":
		script.Runs = []kubeletfake.Run{e.drawRun(d, c, delay)}
		if c.restarts && !persists {
			script.Runs = append(slices.Repeat(script.Runs, choose(d, "failed runs", e.pace.repeats...)), c.usual)
		}
	case kind == "hook" && c.hooks:
		hook := &kubeletfake.Hook{Takes: delay("hook takes")}
		script.PostStart, script.PreStop = hook, hook
		if persists {
			hook.Exit = choose[int32](d, "hook exit", 0, 1)
		}
	case d.oneIn(2, "ignores SIGTERM"):
		script.OnTerm = &kubeletfake.OnTerm{Ignore: true}
	default:
		script.OnTerm = &kubeletfake.OnTerm{After: delay("on SIGTERM"), Exit: choose[int32](d, "exit on SIGTERM", 143, 0, 1)}
	}
	return script
}

func (e *Explorer) drawRun(d dice, c container, delay func(string) time.Duration) kubeletfake.Run {
	run := kubeletfake.Run{WaitFor: c.usual.WaitFor}
	if !d.oneIn(4, "ends at once") {
		run.After = delay("runs for")
	}
	switch choose(d, "run", "exit", "exit", "exit", "logs", "oomKill", "childOOM", "childOOM", "startError", "slow") {
	case "exit":
		run.Exit, run.Message = new(e.drawExitCode(d)), e.drawMessage(d)
	case "logs":
		run.Exit, run.Logs = new(e.drawExitCode(d)), e.drawMessage(d)
	case "oomKill":
		run.OOMKill = kubeletfake.OOMMain
	case "childOOM":
		run.OOMKill, run.Exit = kubeletfake.OOMChild, new(choose[int32](d, "exit after a child's OOM", 0, 0, 1))
	case "startError":
		run = kubeletfake.Run{StartError: "no such file or directory"}
	default:
		run = c.usual
		run.ReadyAfter = choose(d, "ready after", e.pace.pauses...)
	}
	return run
}
