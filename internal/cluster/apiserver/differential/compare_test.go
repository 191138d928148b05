package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// This file holds everything that the comparison forgives. docs/api-server.md lists each of them.

var (
	uids = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// chosen matches what a server picks at random or from its clock. Requests use times in 2020.
	chosen = regexp.MustCompile(`kube-api-access-\w{5}|\bgenerated-\d+-\w{5}|10\.96\.\d+\.\d+|20(2[1-9]|[3-9]\d)-\d\d-\d\dT[\d:]{8}Z`)
)

// difference describes how the two sides' answers to one request differ, if they do.
func difference(kube, memory *side, want, got answer) string {
	want.Body, got.Body = runtime.DeepCopyJSON(want.Body), runtime.DeepCopyJSON(got.Body)
	dropUnsharedOwners(want.Body, got.Body)
	for _, a := range []answer{want, got} {
		if a.Body["status"] == "Failure" {
			reduceFailure(a)
		}
	}
	kube.normalize("", want.Body)
	memory.normalize("", got.Body)
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return gocmp.Diff(want, got)
}

// metAListedDifference reports whether the sides have parted in one of the ways that the docs list.
func (p *pair) metAListedDifference(c call, want, got answer) bool {
	refusedScale := strings.Contains(text(got.Body, "message"), "to replicas that nobody owns")
	return refusedScale || p.partOverOwners(c, want, got) || p.splitAnOwner(c) || p.sentWhatIsNotStored(got)
}

// partOverOwners reports whether a write made a new version on one side only, and that version
// changed nothing but managed fields, or on the real side nothing that shows. After that
// the sides' resource versions can't be matched.
func (p *pair) partOverOwners(c call, want, got answer) bool {
	if c.method != http.MethodPut && c.method != http.MethodPatch || want.Code != http.StatusOK || got.Code != http.StatusOK {
		return false
	}
	kube, memory := text(want.Body, "metadata", "resourceVersion"), text(got.Body, "metadata", "resourceVersion")
	if p.real.aliases[kube] == p.memory.aliases[memory] && (p.real.aliases[kube] != "" || !p.blind) {
		return false
	}
	name := text(want.Body, "metadata", "name")
	list := c.path[:strings.LastIndex(strings.Replace(c.path, "?", "/", 1), "/"+name+"/")] + "?fieldSelector=metadata.name%3D" + name
	realSame, _ := p.real.sameAsBefore(list, kube)
	memorySame, evenOwners := p.memory.sameAsBefore(list, memory)
	// Both are the same as before if the version that one side stays at had itself changed only the owners.
	newOnOneSide := (p.real.aliases[kube] == "") != (p.memory.aliases[memory] == "")
	return (realSame != memorySame || realSame && newOnOneSide) && !evenOwners
}

// sentWhatIsNotStored reports whether an object shows its owners after a write with an empty list of rules, or a
// second write of a time's fraction of a second. The real side takes those for changes, and the writer for their owner.
func (p *pair) sentWhatIsNotStored(got answer) bool {
	_, owned, _ := unstructured.NestedFieldNoCopy(got.Body, "metadata", "managedFields")
	const fraction = `:00.5Z"`
	earlier, last := strings.Join(p.log[:len(p.log)-1], "\n"), p.log[len(p.log)-1]
	return owned &&
		(strings.Contains(earlier+last, `"rules":[]`) || strings.Contains(last, fraction) && strings.Contains(earlier, fraction))
}

// splitAnOwner reports whether a write to scale has left one manager with two entries on the real side, as it
// does to whoever goes on sharing the replicas. The next write there forgets one of them.
func (p *pair) splitAnOwner(c call) bool {
	path, _, scales := strings.Cut(c.path, "/scale")
	if !scales || c.method == http.MethodGet {
		return false
	}
	entries, _, _ := unstructured.NestedSlice(p.real.send(get(path)).Body, "metadata", "managedFields")
	owners := map[[3]string]bool{}
	for _, entry := range entries {
		entry := entry.(object)
		owners[[3]string{text(entry, "manager"), text(entry, "operation"), text(entry, "subresource")}] = true
	}
	return len(owners) < len(entries) && !strings.Contains(path, "/example.com/")
}

// sameAsBefore compares a version with the one before it, without its managed fields and with them.
func (s *side) sameAsBefore(list, version string) (apartFromOwners, evenOwners bool) {
	at := func(revision int) object {
		items, _ := s.send(call{
			method: http.MethodGet, path: list + "&resourceVersionMatch=Exact&resourceVersion=" + strconv.Itoa(revision),
		}).Body["items"].([]any)
		if len(items) == 0 {
			return object{}
		}
		return items[0].(object)
	}
	revision := must(strconv.Atoi(version))
	before, after := at(revision-1), at(revision)
	unversioned, unowned := metadata(object{"resourceVersion": nil}), metadata(object{"managedFields": nil})
	return gocmp.Equal(merged(before, unversioned, unowned), merged(after, unversioned, unowned)),
		gocmp.Equal(merged(before, unversioned), merged(after, unversioned))
}

// dropUnsharedOwners forgives managed fields that the memory server has not yet had to work out.
func dropUnsharedOwners(kube, memory any) {
	switch kube := kube.(type) {
	case object:
		memory, _ := memory.(object)
		if memory["managedFields"] == nil {
			delete(kube, "managedFields")
		}
		for key, value := range kube {
			dropUnsharedOwners(value, memory[key])
		}
	case []any:
		memory, _ := memory.([]any)
		for i := range min(len(kube), len(memory)) {
			dropUnsharedOwners(kube[i], memory[i])
		}
	}
}

// reduceFailure keeps the wording of the errors that controllers tell apart by it. Of an invalid
// object it keeps which fields are at fault, and of other errors the code and the reason.
func reduceFailure(a answer) {
	details, _ := a.Body["details"].(object)
	switch message := text(a.Body, "message"); {
	case a.Code == http.StatusUnprocessableEntity:
		causes, _ := details["causes"].([]any)
		fields := map[string]bool{}
		for _, cause := range causes {
			fields[withoutIndexes.ReplaceAllString(text(cause.(object), "field"), "")] = true
		}
		a.Body["details"] = strings.Join(slices.Sorted(maps.Keys(fields)), " ")
	case strings.HasPrefix(message, "Apply failed"):
		causes, _ := details["causes"].([]any)
		for _, cause := range causes {
			cause.(object)["message"], _, _ = strings.Cut(text(cause.(object), "message"), " using ")
		}
		sortByJSON(causes)
	case slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusConflict, http.StatusTooManyRequests}, a.Code) &&
		!strings.Contains(message, "recondition"):
		return
	default:
		delete(a.Body, "details")
	}
	delete(a.Body, "message")
}

var withoutIndexes = regexp.MustCompile(`\[\d+\]`)

func sortByJSON(list []any) {
	slices.SortFunc(list, func(a, b any) int { return cmp.Compare(string(must(json.Marshal(a))), string(must(json.Marshal(b)))) })
}

// normalize replaces what each server chooses for itself. UIDs and resource versions become aliases
// in order of appearance, so it still shows whether two of them are the same.
func (s *side) normalize(key string, value any) any {
	switch value := value.(type) {
	case object:
		if meta, ok := value["metadata"].(object); ok && (value["items"] != nil || meta["name"] == nil) && meta["resourceVersion"] != nil {
			meta["resourceVersion"] = "0" // That of a list or a bookmark counts the whole cluster's changes.
		}
		// A real ExternalName Service keeps this field, mostly out of sight.
		if delete(value, "f:internalTrafficPolicy"); value["type"] == "ExternalName" {
			delete(value, "internalTrafficPolicy")
		}
		if value["continue"] == "" {
			delete(value, "continue")
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			normal := s.normalize(name, value[name])
			delete(value, name)
			value[s.mask(name)] = normal
		}
	case []any:
		for i := range value {
			value[i] = s.normalize("", value[i])
		}
		if key == "managedFields" {
			for _, entry := range value {
				delete(entry.(object), "time")
			}
			sortByJSON(value)
		}
	case float64:
		if key == "nodePort" || key == "healthCheckNodePort" {
			return "allocated"
		}
	case string:
		switch key {
		case "resourceVersion":
			return s.alias(value)
		case "continue":
			return "token"
		}
		return s.mask(value)
	}
	return value
}

func (s *side) mask(value string) string {
	if len(value) < len("10.96.0.2") || !strings.ContainsAny(value, "-.") {
		return value
	}
	return chosen.ReplaceAllString(uids.ReplaceAllStringFunc(value, s.alias), "<chosen>")
}

func (s *side) alias(value string) string {
	if s.aliases[value] == "" {
		s.aliases[value] = fmt.Sprintf("<%d>", len(s.aliases))
	}
	return s.aliases[value]
}
