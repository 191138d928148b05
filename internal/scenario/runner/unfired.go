package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
)

// checkAllFired fails a scenario that has passed without testing what it says.
func (s *Session) checkAllFired() error {
	for _, played := range s.played {
		if armed := played.unfired(); armed != nil {
			return s.reader.failStep(played, "the fault never fired: %s", s.whyUnfired(armed))
		}
	}
	unmatched := s.reader.cluster.Unmatched()
	for i, script := range s.reader.scenario.Pods {
		cause := "matched no pod"
		if !slices.Contains(unmatched, i) {
			cause = s.unusedScript(script)
		}
		if cause == "" {
			continue
		}
		failure := s.reader.failStep(nil, "pods entry %d %s", i+1, cause)
		if i < len(s.reader.scenario.PodsPos) {
			failure.Pos = s.reader.scenario.PodsPos[i]
		}
		return failure
	}
	return nil
}

// unusedScript says which container, image or volume of a pods entry none of its pods had, or returns "".
func (s *Session) unusedScript(script kubeletfake.PodScript) string {
	if s.options.Sink != nil {
		return "" // the pods are not kept
	}
	// The kubelet's own matching is asked, with a script that has the one key and leaves a mark.
	script.Match.Nth = 0
	marked := func(key string) map[string]kubeletfake.ContainerScript {
		return map[string]kubeletfake.ContainerScript{key: {RunsAsRoot: new(true)}}
	}
	for _, key := range slices.Sorted(maps.Keys(script.Containers)) {
		if used, names, _ := s.usedBy(kubeletfake.PodScript{Match: script.Match, Containers: marked(key)}); !used {
			return "matched no container " + suggest.Quote(key) + suggest.Hint(key, names)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(script.Images)) {
		if used, _, images := s.usedBy(kubeletfake.PodScript{Match: script.Match, Images: marked(key)}); !used {
			return "matched no image " + suggest.Quote(key) + suggest.Hint(key, images)
		}
	}
	return s.unusedVolume(script)
}

func (s *Session) unusedVolume(entry kubeletfake.PodScript) string {
	if len(entry.Volumes) == 0 {
		return ""
	}
	matcher, mounted := kubeletfake.NewMatcher([]kubeletfake.PodScript{entry}), sets.New[string]()
	for _, e := range s.reader.trace.Entries {
		if e.Object == nil || e.Object.Pod() == nil || matcher.Next(e.Object.Pod()).Volumes == nil {
			continue
		}
		for _, c := range podfacts.Specs(e.Object.Pod()) {
			for _, m := range c.VolumeMounts {
				mounted.Insert(m.Name)
			}
			for _, d := range c.VolumeDevices {
				mounted.Insert(d.Name)
			}
		}
	}
	names := sets.List(mounted)
	for _, key := range slices.Sorted(maps.Keys(entry.Volumes)) {
		if !slices.ContainsFunc(names, func(name string) bool { return script.GlobMatches(key, name) }) {
			return "matched no mounted volume " + suggest.Quote(key) + suggest.Hint(key, names)
		}
	}
	return ""
}

// usedBy reports whether any version of a pod got the marked script. If none did, it lists what the pods had.
func (s *Session) usedBy(marked kubeletfake.PodScript) (used bool, names, images []string) {
	matcher := kubeletfake.NewMatcher([]kubeletfake.PodScript{marked})
	seenNames, seenImages := sets.New[string](), sets.New[string]()
	for _, entry := range s.reader.trace.Entries {
		if entry.Object == nil || entry.Object.Pod() == nil {
			continue
		}
		pod := entry.Object.Pod()
		script := matcher.Next(pod)
		for _, c := range podfacts.Specs(pod) {
			if script.For(pod, c.Name).RunsAsRoot != nil {
				return true, nil, nil
			}
			seenNames.Insert(c.Name)
			seenImages.Insert(c.Image)
		}
	}
	return false, sets.List(seenNames), sets.List(seenImages)
}

func (s *Session) whyUnfired(armed *verbs.Armed) string {
	switch {
	case !model.Controlled(s.reader.scenario.Target):
		return "the target has no controller"
	case !armed.NeedsRequest:
		return armed.Idle
	}
	return cmp.Or(armed.WhyUnfired(), armed.Idle) + ". The controller's requests in the whole run: " + listRequests(s.Requests())
}

// listRequests reads like "create, list pods; update workspaces/status". The requests are sorted by resource.
func listRequests(requests []runspec.Request) string {
	var text strings.Builder
	for i, request := range requests {
		text.WriteString(string(request.Verb))
		if i+1 < len(requests) && requests[i+1].Resource == request.Resource {
			text.WriteString(", ")
		} else {
			text.WriteString(" " + request.Resource + "; ")
		}
	}
	if len(requests) == 0 {
		return "none"
	}
	return strings.TrimSuffix(text.String(), "; ")
}
