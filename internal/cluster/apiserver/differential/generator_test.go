package differential

import (
	"fmt"
	"maps"
	"math/bits"
	"net/http"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

const (
	mergePatch     = string(types.MergePatchType)
	strategicPatch = string(types.StrategicMergePatchType)
)

// generator draws requests. Each is a function of the side, since it may quote that side's answers.
type generator struct {
	t       *rapid.T
	pair    *pair
	subject *subject
	name    string
	step    int
}

type builder = func(*side) call

// draw is even. rapid favours small numbers, which would leave most edits unused.
func (g *generator) draw(n int) int {
	value := 0
	for range bits.Len(uint(n)) + 2 {
		if value *= 2; coin.Draw(g.t, "bit") {
			value++
		}
	}
	return value % n
}

var coin = rapid.Bool()

func pick[T any](g *generator, choices ...T) T { return choices[g.draw(len(choices))] }

func (g *generator) chance(percent int) bool { return g.draw(50)*2+1 >= 100-percent }

// option is the query parameter now and then, and otherwise nothing.
func (g *generator) option(percent int, choices ...string) string {
	if g.chance(percent) {
		return "&" + pick(g, choices...)
	}
	return ""
}

func (g *generator) qualified(name string) string {
	if g.subject.ClusterScoped {
		return g.pair.namespace + "-" + name
	}
	return name
}

func (g *generator) collection() string { return g.subject.collection(g.pair.namespace) }
func (g *generator) path() string       { return g.collection() + "/" + g.name }

func (g *generator) identified(obj object) object {
	return merged(object{
		"apiVersion": g.subject.apiVersion(), "kind": g.subject.Kind,
		"metadata": object{"name": g.name, "labels": object{"sequence": g.pair.namespace}},
	}, obj)
}

func (g *generator) next() builder {
	g.name = g.qualified(pick(g, "a", "a", "a", "a", "b"))
	verbs := []func() builder{
		g.get, g.list, g.create, g.create, g.update, g.update, g.update, g.patch, g.patch, g.patch, g.patch, g.jsonPatch, g.delete,
	}
	if !g.subject.NeverApply {
		verbs = append(verbs, g.apply, g.apply)
	}
	if !g.subject.ClusterScoped {
		verbs = append(verbs, g.page)
	}
	if g.subject.Kind == "Pod" {
		verbs = append(verbs, g.bind, g.evict, g.evict)
	}
	if g.subject.Edits["scale"] != nil {
		verbs = append(verbs, g.scale, g.scale)
	}
	return pick(g, verbs...)()
}

// edit picks a subresource, and a change that is mostly meant for it.
func (g *generator) edit() (subresource string, edit object) {
	groups := slices.DeleteFunc(slices.Sorted(maps.Keys(g.subject.Edits)), func(name string) bool { return name == "scale" })
	if g.subject.Edits["object"] != nil {
		groups = append(groups, "object")
	}
	subresource = pick(g, groups...)
	edit = pick(g, g.subject.Edits[subresource]...)
	if g.chance(10) {
		subresource = pick(g, groups...)
	}
	if subresource == "object" || subresource == "metadata" || g.subject.Kind == "Service" && !g.exists() {
		return "", edit
	}
	return subresource, edit
}

// exists keeps a write to a Service's status from creating it, which a real server would half do.
func (g *generator) exists() bool { return g.pair.memory.send(get(g.path())).Code == http.StatusOK }

func (g *generator) encoding() string {
	if !g.subject.custom() && g.chance(30) {
		return runtime.ContentTypeProtobuf
	}
	return runtime.ContentTypeJSON
}

func (g *generator) accept(partial string) string {
	if g.chance(15) && g.subject.Kind != "DaemonSet" { // A real one's metadata lacks the template generation.
		return pick(g, runtime.ContentTypeJSON, runtime.ContentTypeProtobuf) + ";as=" + partial + ";g=meta.k8s.io;v=v1"
	}
	return g.encoding()
}

func (g *generator) writeOptions() string {
	return g.option(8, "dryRun=All") + g.option(5, "fieldValidation=Strict") + g.option(1, "dryRun=Some")
}

func fixed(c call) builder { return func(*side) call { return c } }

func (g *generator) get() builder {
	return fixed(call{method: http.MethodGet, path: g.path(), accept: g.accept("PartialObjectMetadata")})
}

func (g *generator) selectors() string {
	fields := append([]string{"", "", "metadata.name=" + g.name, "metadata.name!=" + g.name, "spec.unknown=x"}, g.subject.Fields...)
	return url.Values{
		"labelSelector": {"sequence=" + g.pair.namespace + pick(g, "", "", "", ",tier=web", ",!tier", ",tier in (web,db)", ",=")},
		"fieldSelector": {pick(g, fields...)},
	}.Encode()
}

// page reads the next page of a list, which may have been begun many writes ago.
func (g *generator) page() builder {
	collection := g.collection()
	return func(s *side) call {
		return call{method: http.MethodGet, path: collection + "?limit=1&continue=" + s.continued[collection]}
	}
}

func (g *generator) list() builder {
	return fixed(call{method: http.MethodGet, path: g.collection() + "?" + g.selectors(), accept: g.accept("PartialObjectMetadataList")})
}

func (g *generator) create() builder {
	_, edit := g.edit()
	obj := merged(g.identified(g.subject.Sample), edit)
	if g.chance(20) && g.subject.Kind != "Service" { // A real server hangs on a Service with a bad name.
		obj = merged(obj, pick(g,
			metadata(object{"name": nil, "generateName": fmt.Sprintf("generated-%d-", g.step)}), metadata(object{"name": "Not_Valid%"}),
			metadata(object{"name": nil}), metadata(object{"namespace": "other"}), metadata(object{"resourceVersion": "1"})))
	}
	return fixed(call{
		method: http.MethodPost, path: g.collection() + "?" + g.writeOptions(), body: obj, contentType: g.encoding(), accept: g.encoding(),
	})
}

// backdates tells the edit that Kubernetes 1.34 lets through when a PUT or an apply creates the object.
func backdates(edit object) bool { return text(edit, "metadata", "deletionTimestamp") != "" }

func subpath(path, subresource string) string {
	if subresource == "" {
		return path
	}
	return path + "/" + subresource
}

func (g *generator) update() builder {
	subresource, edit := g.edit()
	if g.chance(10) || backdates(edit) {
		edit = nil
	}
	c := call{
		method: http.MethodPut, path: subpath(g.path(), subresource) + "?" + g.writeOptions(), contentType: g.encoding(),
		accept: g.encoding(),
	}
	path, blank, from := g.path(), g.identified(g.subject.Sample),
		pick(g, "latest", "latest", "latest", "latest", "first", "unconditional", "blank")
	return func(s *side) call {
		base := map[string]object{
			"latest": s.latest[path], "first": s.first[path], "unconditional": s.latest[path],
		}[from]
		if base == nil {
			base = blank
		}
		body := merged(base, edit)
		if from == "unconditional" {
			body = merged(body, metadata(object{"resourceVersion": nil}))
		}
		c.body = body
		return c
	}
}

func (g *generator) patch() builder {
	subresource, edit := g.edit()
	options := g.writeOptions() + g.option(30, "fieldManager=other")
	if !g.chance(15) {
		return g.patchWith(pick(g, mergePatch, strategicPatch), subresource, edit, options)
	}
	locked := g.patchWith(mergePatch, subresource, edit, options)
	path, stale := g.path(), g.chance(50)
	return func(s *side) call {
		c := locked(s)
		if seen := s.seen(path, stale); seen != nil {
			body := maps.Clone(edit)
			meta, _ := body["metadata"].(object)
			body["metadata"] = merged(object{"resourceVersion": text(seen, "metadata", "resourceVersion")}, meta)
			c.body = body
		}
		return c
	}
}

func (s *side) seen(path string, stale bool) object {
	if stale {
		return s.first[path]
	}
	return s.latest[path]
}

func (g *generator) patchWith(patchType, subresource string, edit object, options string) builder {
	return fixed(call{method: http.MethodPatch, path: subpath(g.path(), subresource) + "?" + options, contentType: patchType, body: edit})
}

func (g *generator) jsonPatch() builder {
	operations := []object{
		{"op": "add", "path": "/metadata/labels/tier", "value": "db"},
		{"op": "remove", "path": "/metadata/labels/tier"},
		{"op": "remove", "path": "/metadata/finalizers"},
		{"op": "remove", "path": "/metadata/finalizers/0"},
		{"op": "test", "path": "/metadata/labels/tier", "value": "web"},
		{"op": "copy", "from": "/metadata/labels", "path": "/metadata/annotations"},
		{"op": "replace", "path": "/metadata/name", "value": "renamed"},
		{"op": "unknown", "path": "/metadata"},
	}
	body := []object{pick(g, operations...), pick(g, operations[:3]...)}[:1+g.draw(2)]
	return fixed(call{
		method: http.MethodPatch, path: g.path() + "?" + g.writeOptions(), contentType: string(types.JSONPatchType), body: body,
	})
}

func (g *generator) apply() builder {
	subresource, edit := g.edit()
	if backdates(edit) {
		edit = nil
	}
	base := g.subject.Sample
	if subresource != "" || g.chance(25) {
		base = nil
	}
	options := pick(g, "fieldManager=alice", "fieldManager=alice", "fieldManager=bob") + g.option(50, "force=true") +
		g.option(8, "dryRun=All")
	if g.chance(2) {
		options = ""
	}
	return g.patchWith(string(types.ApplyYAMLPatchType), subresource, merged(g.identified(base), edit), options)
}

func (g *generator) deleteOptions() func(*side) object {
	options := merged(object{"apiVersion": "v1", "kind": "DeleteOptions"},
		pick(g, nil, nil, object{"gracePeriodSeconds": 0}, object{"gracePeriodSeconds": 20}, object{"gracePeriodSeconds": 600}),
		pick(g, nil, nil, nil, nil, nil, nil, object{"propagationPolicy": "Foreground"}, object{"propagationPolicy": "Orphan"},
			object{"propagationPolicy": "Background"}, object{"orphanDependents": false}, object{"dryRun": []string{"All"}},
			object{"propagationPolicy": "Never"}))
	if g.subject.Kind == "Namespace" { // A policy makes a real server shuffle a namespace's finalizers.
		delete(options, "propagationPolicy")
		delete(options, "orphanDependents")
	}
	path, precondition, stale := g.path(), pick(g, "", "", "", "uid", "resourceVersion"), g.chance(50)
	return func(s *side) object {
		if seen := s.seen(path, stale); seen != nil && precondition != "" {
			return merged(options, object{"preconditions": object{precondition: text(seen, "metadata", precondition)}})
		}
		return options
	}
}

func (g *generator) delete() builder {
	if g.chance(15) {
		return fixed(call{
			method: http.MethodDelete, path: g.collection() + "?" + g.selectors() + g.option(30, "gracePeriodSeconds=0", "dryRun=All"),
		})
	}
	path, options := g.path(), g.deleteOptions()
	return func(s *side) call { return call{method: http.MethodDelete, path: path, body: options(s)} }
}

func (g *generator) bind() builder {
	return fixed(call{method: http.MethodPost, path: g.path() + "/binding?" + g.option(10, "dryRun=All"), contentType: g.encoding(),
		body: object{
			"apiVersion": "v1", "kind": "Binding",
			"metadata": object{"name": g.name, "annotations": pick(g, nil, object{"bound": "yes"})},
			"target":   object{"name": pick(g, "node-1", "node-1", "node-2", "")},
		}})
}

func (g *generator) evict() builder {
	path, name, options := g.path()+"/eviction", g.name, g.deleteOptions()
	return func(s *side) call {
		return call{method: http.MethodPost, path: path, body: object{
			"apiVersion": "policy/v1", "kind": "Eviction", "metadata": object{"name": name}, "deleteOptions": options(s),
		}}
	}
}

func (g *generator) scale() builder {
	edit := pick(g, g.subject.Edits["scale"]...)
	scale := merged(object{"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": object{"name": g.name}}, edit)
	if !g.subject.NeverApply && g.chance(25) {
		return g.patchWith(string(types.ApplyYAMLPatchType), "scale", scale, "fieldManager=scaler"+g.option(70, "force=true"))
	}
	return pick(g,
		fixed(call{method: http.MethodGet, path: g.path() + "/scale"}),
		fixed(call{method: http.MethodPut, path: g.path() + "/scale?" + g.option(10, "dryRun=All"), body: scale}),
		g.patchWith(mergePatch, "scale", edit, ""))
}
