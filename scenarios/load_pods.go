package scenarios

import (
	"reflect"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// LoadPods reads pod scripts for a kubelet that runs alone. The file has a scenario's "pods", and nothing else.
func LoadPods(path string) ([]kubeletfake.PodScript, error) {
	file := cleanPath(path)
	roots, err := files{}.parse(file)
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
	d := newDocument(files{}, file)
	d.Decode(roots[0], "", &parsed)
	var c checker
	c.values("pods", reflect.ValueOf(parsed.Pods))
	c.scripts("pods", parsed.Pods)
	if d.report(c.problems); len(d.Errors) > 0 {
		return nil, joinErrors(d.Errors)
	}
	return parsed.Pods, nil
}
