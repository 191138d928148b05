package scenarios

import (
	"maps"
	"slices"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

const maxExitCode = 255

func (c *checker) scripts(at yamlfile.Path, scripts []kubeletfake.PodScript) {
	for i, script := range scripts {
		at := at.At(i)
		c.glob(at.To("match.name"), script.Match.Name)
		c.containerScripts(at.To("containers"), script.Containers)
		c.containerScripts(at.To("images"), script.Images)
	}
}

func (c *checker) containerScripts(at yamlfile.Path, scripts map[string]kubeletfake.ContainerScript) {
	for _, key := range slices.Sorted(maps.Keys(scripts)) {
		at, script := at.To(key), scripts[key]
		c.glob(at, key)
		if pull := script.Pull; pull != nil {
			c.need(pull.Times == 0 || pull.Error != "", at.To("pull.error"), `"times" counts failed pulls, so it needs an "error"`)
		}
		for i, run := range script.Runs {
			c.containerRun(at.To("runs").At(i), run)
		}
		if term := script.OnTerm; term != nil {
			c.conflict(term.Ignore && term.After != 0, at.To("onTerm"), "ignore", "after")
			c.conflict(term.Ignore && term.Exit != 0, at.To("onTerm"), "ignore", "exit")
			c.exitCode(at.To("onTerm.exit"), term.Exit)
		}
		if script.PreStop != nil {
			c.exitCode(at.To("preStop.exit"), script.PreStop.Exit)
		}
		if script.PostStart != nil {
			c.exitCode(at.To("postStart.exit"), script.PostStart.Exit)
		}
	}
}

func (c *checker) containerRun(at yamlfile.Path, run kubeletfake.Run) {
	exits, killed := run.Exit != nil, run.OOMKill != ""
	c.conflict(run.StartError != "" && exits, at, "startError", "exit")
	c.conflict(run.StartError != "" && killed, at, "startError", "oomKill")
	c.conflict(run.OOMKill == kubeletfake.OOMMain && exits, at, "oomKill: main", "exit")
	if exits {
		c.exitCode(at.To("exit"), *run.Exit)
	}
	if wait := run.WaitFor; wait != nil {
		c.need(*wait != kubeletfake.WaitFor{}, at.To("waitFor.annotation"), `"waitFor" needs an "annotation" or a "container"`)
	}
}

func (c *checker) exitCode(at yamlfile.Path, code int32) {
	if code > maxExitCode {
		c.fail(at, "an exit code is at most %d, not %d", maxExitCode, code)
	}
}
