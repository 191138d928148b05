package podscripts

import (
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
)

// Check reports the mistakes in scripts that do not follow from their types.
func Check(c verbs.Problems, at yamlfile.Path, scripts []kubeletfake.PodScript) {
	for i, script := range scripts {
		at := at.At(i)
		verbs.CheckGlob(c, at.To("match.name"), script.Match.Name)
		c.Need(script.RejectMessage == "" || script.Reject != "", at.To("reject"), `"rejectMessage" needs a reason in "reject"`)
		if script.Sandbox != nil {
			c.Need(script.Sandbox.Error != "", at.To("sandbox.error"), `"sandbox" needs an "error" to fail with`)
		}
		for _, key := range slices.Sorted(maps.Keys(script.Volumes)) {
			verbs.CheckGlob(c, at.To("volumes").To(key), key)
			volume := script.Volumes[key]
			c.Need(volume.Times == 0 || volume.Error != "", at.To("volumes").To(key).To("error"),
				`"times" counts failed mounts, so it needs an "error"`)
		}
		checkContainers(c, at.To("containers"), script.Containers)
		checkContainers(c, at.To("images"), script.Images)
	}
}

func checkContainers(c verbs.Problems, at yamlfile.Path, scripts map[string]kubeletfake.ContainerScript) {
	for _, key := range slices.Sorted(maps.Keys(scripts)) {
		at, script := at.To(key), scripts[key]
		verbs.CheckGlob(c, at, key)
		if pull := script.Pull; pull != nil {
			c.Need(pull.Times == 0 || pull.Error != "", at.To("pull.error"), `"times" counts failed pulls, so it needs an "error"`)
		}
		if uses := script.Uses; uses != nil {
			verbs.CheckQuantity(c, at.To("uses.memory"), uses.Memory)
			verbs.CheckQuantity(c, at.To("uses.disk"), uses.Disk)
		}
		for i, run := range script.Runs {
			checkRun(c, at.To("runs").At(i), run)
		}
		checkAnswers(c, at.To("answers"), script.Answers)
		if term := script.OnTerm; term != nil {
			c.Conflict(term.Ignore && term.After != 0, at.To("onTerm"), "ignore", "after")
			c.Conflict(term.Ignore && term.Exit != 0, at.To("onTerm"), "ignore", "exit")
			verbs.CheckExitCode(c, at.To("onTerm.exit"), term.Exit)
		}
		if script.PreStop != nil {
			verbs.CheckExitCode(c, at.To("preStop.exit"), script.PreStop.Exit)
		}
		if script.PostStart != nil {
			verbs.CheckExitCode(c, at.To("postStart.exit"), script.PostStart.Exit)
		}
	}
}

func checkRun(c verbs.Problems, at yamlfile.Path, run kubeletfake.Run) {
	exits, killed := run.Exit != nil, run.OOMKill != ""
	c.Conflict(run.StartError != "" && exits, at, "startError", "exit")
	c.Conflict(run.StartError != "" && killed, at, "startError", "oomKill")
	c.Conflict(run.OOMKill == kubeletfake.OOMMain && exits, at, "oomKill: main", "exit")
	if exits {
		verbs.CheckExitCode(c, at.To("exit"), *run.Exit)
	}
	if run.CreateError != "" {
		for _, given := range (yamlfile.Encoder{}).Entries(run) {
			c.Conflict(given.Key != "createError", at, "createError", given.Key)
		}
	}
	if run.WaitFor != nil {
		checkWait(c, at.To("waitFor"), run.WaitFor)
	}
}

func checkWait(c verbs.Problems, at yamlfile.Path, wait *kubeletfake.WaitFor) {
	if wait.Exit == nil {
		c.Need(wait.Annotation != "" || wait.Container != "", at.To("annotation"), `"waitFor" needs an "annotation" or a "container"`)
	} else {
		c.Need(wait.Container != "", at.To("exit"), `"exit" is the code of a "container", so it needs that`)
		verbs.CheckExitCode(c, at.To("exit"), *wait.Exit)
	}
	if wait.Otherwise != nil {
		c.Need(wait.Exit != nil, at.To("otherwise"), `"otherwise" is for any code but the "exit" that is waited for, so it needs that`)
		verbs.CheckExitCode(c, at.To("otherwise.exit"), wait.Otherwise.Exit)
	}
}
