package format

import (
	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/validate"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
)

// LoadPods reads pod scripts for a kubelet that runs alone. The file has a scenario's "pods", and nothing else.
func LoadPods(path string) ([]kubeletfake.PodScript, error) {
	file := inputfs.Clean(path)
	roots, err := inputfs.Files{}.Parse(file)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return nil, &yamlfile.Error{File: file, Line: 1, Cause: "the file is empty"}
	case len(roots) > 1:
		return nil, &yamlfile.Error{File: file, Line: roots[1].Line, Cause: "a file of pod scripts holds one document"}
	}
	var parsed struct {
		Pods []kubeletfake.PodScript `json:"pods"`
	}
	d := newDocument(inputfs.Files{}, file)
	d.Decode(roots[0], "", &parsed)
	var c validate.Problems
	c.Values("pods", parsed.Pods)
	podscripts.Check(&c, "pods", parsed.Pods)
	podscripts.RefuseAnswers(&c, "pods", parsed.Pods)
	if d.report(c.Found); len(d.Errors) > 0 {
		return nil, d.Err()
	}
	return parsed.Pods, nil
}
