package format

import (
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/manifest/definition"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/internal/webhooks"
)

// lintManifests finds what an API server would refuse in a target's manifests and sample. Compiling CRDs is
// costly and a run does it anyway, so only linting asks for this.
func lintManifests(d *document, t *model.Target) {
	type entry struct {
		manifest.Object
		at yamlfile.Path
	}
	var entries []entry
	add := func(key yamlfile.Path, paths []string) {
		for i, path := range paths {
			objects, _ := manifest.Find(t.FS, []string{path}) // its errors have been reported
			for _, o := range objects {
				entries = append(entries, entry{o, key.At(i)})
			}
		}
	}
	add("crds", t.CRDs)
	add("setup", t.Setup)
	has := func(kind string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.GetKind() == kind })
	}
	strips := t.Controller.StripWebhooks
	// On a cluster with real nodes, the set-up's own pods may answer.
	podsMayAnswer := len(t.Controller.Processes) == 0 && has("Deployment")
	// A webhook may fill in what the sample lacks.
	mutated := len(t.Controller.Webhooks) > 0 && has("MutatingWebhookConfiguration")
	for _, e := range entries {
		for _, callee := range webhooks.Callees(e.Unstructured) {
			if _, mapped := t.Controller.Webhooks[callee.Name()]; !strips && !mapped && (!podsMayAnswer || callee.Service == "") {
				d.Fail(e.at, "%v", e.Errorf("the %s %q calls %s; give that a port under \"webhooks\", or say `webhooks: strip`",
					e.GetKind(), e.GetName(), callee))
			}
		}
		if !manifest.IsCRD(e.Unstructured) {
			continue
		}
		if crd, err := definition.Compile(e.Object); err != nil {
			d.Fail(e.at, "%v", err)
		} else if crd.GroupKind() == t.Kind() && !mutated {
			for _, problem := range crd.Problems(t.Sample) {
				d.Fail(placeOf(problem), "the sample is invalid: %s", problem)
			}
		}
	}
}

var leadingField = regexp.MustCompile(`^(?:unknown field ")?([\w.\[\]-]+)[:"]`)

// placeOf returns the part of the sample that an API server's complaint is about.
func placeOf(problem string) yamlfile.Path {
	field := leadingField.FindStringSubmatch(problem)
	if field == nil {
		return "sample"
	}
	return yamlfile.Path("sample." + strings.NewReplacer("[", ".", "]", "").Replace(field[1]))
}
