package differential

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// minus returns the entries that b lacks, counting repeats.
func (a snapshot) minus(b snapshot) (left snapshot) {
	b = slices.Clone(b)
	for _, e := range a {
		if i := slices.IndexFunc(b, func(other *entry) bool { return other.text == e.text }); i >= 0 {
			b = slices.Delete(b, i, i+1)
		} else {
			left = append(left, e)
		}
	}
	return left
}

// A mismatch is an object as each side has it. One may be nil.
type mismatch struct{ real, standIn *entry }

func (d *difference) last() stop { return d.stops[len(d.stops)-1] }

func (d *difference) mismatches() (all []mismatch) {
	extra := d.last().minus(d.real)
	for _, e := range d.real.minus(d.last().snapshot) {
		m := mismatch{real: e}
		if i := slices.IndexFunc(extra, func(other *entry) bool { return other.kind == e.kind && other.name == e.name }); i >= 0 {
			m.standIn = extra[i]
			extra = slices.Delete(extra, i, i+1)
		}
		all = append(all, m)
	}
	for _, e := range extra {
		all = append(all, mismatch{standIn: e})
	}
	return all
}

func flatten(path string, v any, into map[string]string) map[string]string {
	switch v := v.(type) {
	case object:
		for key, part := range v {
			flatten(path+"."+key, part, into)
		}
	case []any:
		for i, item := range v {
			flatten(fmt.Sprintf("%s[%d]", path, i), item, into)
		}
	default:
		into[path] = encode(v)
	}
	return into
}

func (m mismatch) lines() (lines []string) {
	switch {
	case m.real == nil:
		return []string{fmt.Sprintf("%s/%s: only with the stand-ins", m.standIn.kind, m.standIn.name)}
	case m.standIn == nil:
		return []string{fmt.Sprintf("%s/%s: only with the real programs", m.real.kind, m.real.name)}
	}
	there, here := flatten("", m.real.fields, map[string]string{}), flatten("", m.standIn.fields, map[string]string{})
	paths := slices.AppendSeq(slices.Collect(maps.Keys(there)), maps.Keys(here))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if there[path] != here[path] {
			lines = append(lines, fmt.Sprintf("%s/%s %s: real %s, stand-ins %s", m.real.kind, m.real.name, path[1:], orNone(there[path]),
				orNone(here[path])))
		}
	}
	return lines
}

func orNone(value string) string {
	if value == "" {
		return "none"
	}
	return value
}

var maskedHash = regexp.MustCompile(`\*[0-9a-f]{4}\*`)

// expectation is a step that holds of the real programs.
func (m mismatch) expectation() object {
	selector := func(e *entry) object { return object{"kind": e.kind, "name": maskedHash.ReplaceAllString(e.name, "*")} }
	switch {
	case m.real == nil:
		return object{"object": object{"kind": m.standIn.kind, "nth": m.standIn.nth}, "absent": true}
	case m.standIn == nil:
		return object{"object": selector(m.real), "match": knowable(m.real.fields, nil)}
	}
	return object{"object": selector(m.real), "match": knowable(m.real.fields, m.standIn.fields)}
}

// knowable returns the parts of a real value that differ from the stand-ins', less what is masked.
func knowable(value, other any) any {
	switch value := value.(type) {
	case object:
		parts := object{}
		others, _ := other.(object)
		for key := range others {
			if value[key] == nil {
				parts[key] = nil
			}
		}
		for key, part := range value {
			if known := knowable(part, others[key]); known != nil && encode(part) != encode(others[key]) && key != "nodesWithPods" {
				parts[key] = known
			}
		}
		if len(parts) == 0 {
			return nil
		}
		return parts
	case []any:
		var items []any
		for _, item := range value {
			if known := knowable(item, nil); known != nil {
				items = append(items, known)
			}
		}
		if len(items) == 0 {
			return nil
		}
		return items
	case string:
		if value == "" || strings.Contains(value, "*") || strings.Contains(value, placeholder) {
			return nil
		}
	}
	return value
}

func (s stop) String() string {
	if s.verb == "apply" {
		return "apply: " + encode(s.args)
	}
	args, target := maps.Clone(s.args), any(s.kind+"/"+s.name)
	if s.name == "" {
		target = object{"kind": s.kind, "nth": s.nth}
	}
	if s.verb == "patch" || s.verb == "delete" {
		args["object"] = target
	} else {
		args["pod"] = target
	}
	return s.verb + ": " + encode(args)
}

// scenario tells the difference as a file that podsim runs.
func (d *difference) scenario() string {
	lines := []string{"apiVersion: podsim/v1", "kind: Scenario", "nodes: 3"}
	var steps []string
	for _, st := range shapeNodes {
		steps = append(steps, "  - "+stop{step: st}.String())
	}
	for _, s := range d.stops {
		if s.code >= 300 && s.code != d.code { // A scenario would end at a step that is refused.
			continue
		}
		if steps = append(steps, "  - "+s.String()); s.kind != "PersistentVolume" {
			steps = append(steps, "  - wait: 15s")
		}
	}
	if images := scriptsUsed(d.stops); len(images) > 0 {
		lines = append(lines, "pods: [{images: "+encode(images)+"}]")
	}
	lines = slices.Concat(lines, []string{"steps:"}, steps)
	if d.code != d.last().code {
		lines = append(lines, fmt.Sprintf("  # the last step's status: real %d, stand-ins %d", d.code, d.last().code))
	}
	for _, m := range d.mismatches() {
		for _, line := range m.lines() {
			lines = append(lines, "  # "+line)
		}
		lines = append(lines, "  - expect: "+encode(withoutEmptyMatch(m.expectation())))
	}
	return strings.Join(lines, "\n") + "\n"
}

func withoutEmptyMatch(expectation object) object {
	if expectation["match"] == nil {
		delete(expectation, "match")
	}
	return expectation
}

// scriptsUsed leaves out those of images that no pod had, which a scenario may not have.
func scriptsUsed(stops []stop) object {
	used := object{}
	for glob, script := range scripts[0].Images {
		for _, s := range stops {
			if slices.ContainsFunc(s.snapshot, func(e *entry) bool {
				return e.kind == "Pod" && strings.Contains(e.text, `"image":"`+strings.TrimSuffix(glob, "*"))
			}) {
				used[glob] = script
			}
		}
	}
	return used
}
