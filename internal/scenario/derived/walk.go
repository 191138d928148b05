package derived

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/secrets"
)

// longestEnum is the most values that a field may have for a change between them to tell much.
const longestEnum = 4

var (
	pauseName = regexp.MustCompile(`(?i)^(is)?(suspend|pause|stop|start|cancel|hibernat|halt)(e|d|ed|ped|led)?$|^(running|active|enabled)$`)
	// passedOn names what a controller copies into pods or looks up, and seldom acts on itself.
	passedOn = regexp.MustCompile(`(?i)^(metadata|env|envFrom|ports|resources|lifecycle|tolerations|volumes|volumeMounts|volumeDevices|` +
		`host(Network|PID|IPC|Users)|privileged|tty|stdin|stdinOnce|imagePullPolicy|terminationMessagePolicy|protocol)$|` +
		`(securityContext|affinity|probe|selector|claimTemplates?)$|(?-i:Refs?)$`)
	// tuning names what a subject works without. Other fields are often optional in the schema alone.
	tuning = regexp.MustCompile(`(?i)(timeout|deadline|seconds|interval|period|limit|policy|strategy|options|labels|annotations|` +
		`nodeSelector|tolerations|affinity|resources|sidecars)$`)
	saysFixed      = regexp.MustCompile(`(?i)\bimmutable\b|\b(cannot|can't|can not|must not) be (updated|changed|modified)`)
	saysDeprecated = regexp.MustCompile(`(?i)\bdeprecated\b`)
	// oldValue finds what a rule reads of the old object: whether it only asks "has", the path, and whether that ends in a call.
	oldValue = regexp.MustCompile(`(has\(\s*)?\boldSelf((?:\.\??\w+)*)(\()?`)
)

// A walker collects the edits that a sample allows.
type walker struct {
	edits     map[editKind][]edit
	scalePath string
	// lacksWebhooks says that nothing will default a field again, as something might in a real cluster.
	lacksWebhooks bool
	// frozen paths may not change, nor anything below them. Pinned ones may not come or go.
	frozen, pinned []fieldpath.Path
}

func (w *walker) isScale(f field) bool { return f.path.String() == w.scalePath }

// noteRules learns which fields the validation rules of f compare with their old values.
func (w *walker) noteRules(f field) {
	for _, rule := range f.schema.XValidations {
		for _, read := range oldValue.FindAllStringSubmatch(rule.Rule, -1) {
			keys := strings.Split(strings.ReplaceAll(read[2], "?", ""), ".")[1:]
			if read[3] != "" && len(keys) > 0 {
				keys = keys[:len(keys)-1]
			}
			if path := slices.Concat(f.path, fieldpath.Of(keys...)); read[1] != "" {
				w.pinned = append(w.pinned, path)
			} else {
				w.frozen = append(w.frozen, path)
			}
		}
	}
}

func within(path, outer fieldpath.Path) bool {
	return len(outer) <= len(path) && slices.Equal(path[:len(outer)], outer)
}

func (w *walker) add(kind editKind, f field, to any) {
	holds := func(paths []fieldpath.Path) bool {
		return slices.ContainsFunc(paths, func(inner fieldpath.Path) bool { return within(inner, f.path) })
	}
	if !holds(w.frozen) && (f.value != nil && to != nil || !holds(w.pinned)) && !saysFixed.MatchString(f.schema.Description) {
		w.edits[kind] = append(w.edits[kind], edit{f, to})
	}
}

func (w *walker) visit(f field) {
	w.noteRules(f)
	if slices.ContainsFunc(w.frozen, func(outer fieldpath.Path) bool { return within(f.path, outer) }) ||
		f.child("kind").value == secrets.Kind {
		return
	}
	if isPodSpec(f) {
		w.visit(f.child("containers"))
		return
	}
	if !passedOn.MatchString(f.name()) {
		for _, child := range f.children() {
			w.visit(child)
		}
		w.change(f)
	}
	if w.isRemovable(f) { // after its parts, whose rules count too
		w.add(removing, f, nil)
	}
}

// isPodSpec is false for the subject's own spec, whatever it holds.
func isPodSpec(f field) bool {
	looksSo := f.has("hostNetwork") && f.has("dnsPolicy") && !f.has("replicas")
	return len(f.path) > 1 && (looksSo || f.name() == "spec" && f.has("containers"))
}

func inPodSpec(f field) bool {
	return f.parent != nil && (isPodSpec(*f.parent) || inPodSpec(*f.parent))
}

func inTemplate(f field) bool {
	return slices.ContainsFunc(f.path, func(step fieldpath.Step) bool { return strings.HasSuffix(strings.ToLower(step.Name), "template") })
}

// change adds the other values that a field could have.
func (w *walker) change(f field) {
	isData := f.path[len(f.path)-1].Bracketed || f.parent.schema.AdditionalProperties != nil // so its name means nothing
	if isData || f.value == nil && (inTemplate(f) || saysDeprecated.MatchString(f.schema.Description)) {
		return
	}
	on, isBoolean := f.current().(bool)
	switch {
	case isImage(f):
		if image := otherImage(f); image != "" {
			w.add(retagging, f, image)
		}
	case inPodSpec(f):
	case w.isCount(f):
		for _, count := range otherCounts(f) {
			w.add(scaling, f, count)
		}
	case (isBoolean || f.schema.Type == "boolean") && f.allows(!on):
		if pauseName.MatchString(f.name()) {
			w.add(pausing, f, !on)
		} else {
			w.add(flipping, f, !on)
		}
	case f.schema.Type == "string" && len(f.schema.Enum) <= longestEnum:
		// From the end, since the first is often what an absent field means.
		for _, value := range slices.Backward(f.enum()) {
			if value != f.current() && value != "" && value != nil {
				w.add(choosing, f, value)
				return
			}
		}
	}
}

// isRemovable reports whether taking a field out of the sample is an ordinary edit, and changes something.
func (w *walker) isRemovable(f field) bool {
	switch {
	case f.value == nil || len(f.path) == 1 || !f.isOptional() || inPodSpec(f) || inTemplate(f):
		return false
	case f.schema.Default != nil:
		if count, ok := decoded(f.schema.Default).(int64); ok {
			if least, most := bounds(f); count < least || count > most {
				return false
			}
		}
		return !reflect.DeepEqual(f.value, decoded(f.schema.Default))
	}
	return !w.lacksWebhooks && (f.value == true || tuning.MatchString(f.name()))
}
