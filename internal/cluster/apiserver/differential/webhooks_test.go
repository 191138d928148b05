package differential

import (
	"flag"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
)

var hookedSequences = flag.Int("hooked-sequences", 17, "how many request sequences to compare under webhooks and policies, at least")

const (
	configMaps = "resources: [configmaps]"
	// byUsers leaves out what the real server writes for itself.
	byUsers = `matchConditions: [{name: users, expression: "request.userInfo.username != 'system:apiserver'"}]`
)

func annotated(name, key, value string) object {
	return metadata(object{"name": name, "annotations": object{key: value}})
}

func labelled(name, key, value string) object {
	return metadata(object{"name": name, "labels": object{key: value}})
}

func remove(path string) call { return call{method: http.MethodDelete, path: path} }

func apply(path string, body object) call {
	return call{method: http.MethodPatch, path: path, contentType: string(types.ApplyYAMLPatchType), body: body}
}

// expect fails unless both sides give the code, so that a script cannot pass by two servers that both do nothing.
func (p *pair) expect(code int, c call) object {
	c.path = p.expand(c.path)
	a := p.both(fixed(c))
	if a.Code != code {
		p.t.Fatalf("%s %s %v: both gave %d, want %d: %s", c.method, c.path, c.body, a.Code, code, text(a.Body, "message"))
	}
	return a.Body
}

func TestMutatingWebhooksAreCalledInOrderAndAgainIfNeeded(t *testing.T) {
	p := newPair(t)
	p.create(p.expand("$ns/serviceaccounts"), named("default"))
	const again, pods = "reinvocationPolicy: IfNeeded", "{resources: [pods], operations: [CREATE]}"
	p.register(t,
		mutating("b", hook("c", "/trail/c", configMaps, again), hook("d", "/trail/d", configMaps, "")),
		mutating("a", hook("b", "/trail/b", configMaps, ""), hook("a", "/trail/a", configMaps, again)),
		mutating("c",
			hook("early", "/trail/early", configMaps, "{objectSelector: {matchLabels: {late: 'yes'}}, "+again+"}"),
			hook("label", "/label/late", configMaps, ""),
			hook("late", "/trail/!", configMaps,
				"{objectSelector: {matchLabels: {late: 'yes'}}, admissionReviewVersions: [v9, v1beta1, v1]}"),
			hook("sidecar", "/sidecar", pods, again)),
		validating("v", hook("pods", "/allow", pods, "")))
	if got := text(p.expect(201, post("$ns/configmaps", named("a"))), "metadata", "annotations", "trail"); got != "bacd!ac" {
		t.Errorf("the webhooks were called in the order %q", got)
	}
	p.expect(200, patch("$ns/configmaps/a?dryRun=All&fieldManager=me", object{"data": object{"a": "b"}}))
	p.expect(201, apply("$ns/configmaps/b?fieldManager=me", parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}")))
	// The sidecar gets its defaults, and the token from the plugin that runs again.
	p.expect(201, post("$ns/pods", pod("a", object{})))
}

func TestWhatAWebhookMayAnswer(t *testing.T) {
	p := newPair(t)
	const rule = "{resources: [configmaps, widgets], operations: [CREATE, UPDATE]}"
	p.register(t,
		mutating("m",
			hook("fail", "/obey/mutate", rule, "timeoutSeconds: 1"),
			hook("ignore", "/obey/try", rule, "{timeoutSeconds: 1, failurePolicy: Ignore}"),
			hook("scale", "/four", "resources: [widgets/scale]", ""),
			hook("deletion", "/four", "{resources: [secrets], operations: [DELETE]}", "")),
		validating("v", hook("fail", "/obey/validate", rule, "")))
	for i, test := range []struct {
		order                 string
		mutate, try, validate int
	}{
		{"allow", 201, 201, 201}, {"deny", 400, 400, 400}, {"down", 500, 201, 500}, {"missing", 500, 201, 500},
		{"crash", 500, 201, 500}, {"garbage", 500, 201, 500}, {"answer {allowed: true, uid: other}", 500, 201, 500},
		{"answer {allowed: false}", 400, 400, 400},
		{"answer {allowed: false, status: {code: 409, reason: Conflict}}", 409, 409, 409},
		{"answer {allowed: true, warnings: ['hook: b', 'hook: a', 'hook: b']}", 201, 201, 201},
		{"answer {allowed: true, patch: W10=}", 500, 201, 500},
		{"answer {allowed: true, patch: W10=, patchType: JSONPatch}", 201, 201, 500},
		{"patch nonsense", 500, 201, 500},
		{`patch [{"op": "remove", "path": "/nothing"}]`, 500, 500, 500},
		{`patch [{"op": "add", "path": "/unknown", "value": 1}]`, 201, 201, 500},
		{`patch [{"op": "add", "path": "/data", "value": {"not valid": ""}}]`, 422, 422, 500},
		{`patch [{"op": "add", "path": "/data", "value": 1}]`, 500, 500, 500},
		{`patch [{"op": "add", "path": "/metadata/namespace", "value": "default"}]`, 400, 400, 500},
	} {
		p.expect(test.mutate, post("$ns/configmaps", annotated("m"+strconv.Itoa(i), "mutate", test.order)))
		p.expect(test.try, post("$ns/configmaps", annotated("t"+strconv.Itoa(i), "try", test.order)))
		p.expect(test.validate, post("$ns/configmaps", annotated("v"+strconv.Itoa(i), "validate", test.order)))
	}
	p.expect(500, post("$ns/configmaps", annotated("slow", "mutate", "hang")))
	p.expect(201, post("$ns/configmaps", annotated("slow", "try", "hang")))

	const rename = `patch [{"op": "add", "path": "/metadata/name", "value": "renamed"}]`
	p.expect(201, post("$ns/configmaps", annotated("a", "mutate", rename)))
	p.expect(422, patch("$ns/configmaps/m0", annotated("m0", "mutate", rename)))
	const owner = `{"apiVersion": "v1", "kind": "Secret", "name": "a", "uid": "a", "controller": true}`
	p.expect(201, post("$ns/configmaps",
		annotated("owned", "mutate", `patch [{"op": "add", "path": "/metadata/ownerReferences", "value": [`+owner+", "+owner+"]}]")))
	p.expect(201, post("$ns/secrets", named("a")))
	p.expect(500, remove("$ns/secrets/a"))

	// A field that the schema lacks is pruned only on storing, so it counts as a change of the spec each time.
	const widgets = "/apis/example.com/v1/namespaces/$name/widgets"
	unknown := annotated("a", "mutate", `patch [{"op": "add", "path": "/spec", "value": {"color": "blue", "unknown": 1}}]`)
	p.expect(201, post(widgets, merged(unknown, parse("{apiVersion: example.com/v1, kind: Widget, spec: {color: red}}"))))
	p.expect(200, patch(widgets+"/a", object{}))
	if scale := p.expect(200, patch(widgets+"/a/scale", parse("spec: {replicas: 2}"))); scale["spec"].(object)["replicas"] != 4.0 {
		t.Errorf("the Scale is %v", scale)
	}
	p.expect(422, patch(widgets+"/a", annotated("a", "mutate", `patch [{"op": "add", "path": "/spec/max", "value": "x"}]`)))
}

func TestWhichRequestsAWebhookIsAskedAbout(t *testing.T) {
	p := newPair(t)
	p.create(p.expand("$ns/serviceaccounts"), named("default"))
	p.create("/api/v1/namespaces", labelled(p.namespace+"-marked", "marked", "yes"))
	condition := func(expression string) string {
		return `matchConditions: [{name: c, expression: "` + expression + `"}]`
	}
	p.register(t, mutating("m",
		hook("namespace", "/allow/namespace", "resources: [configmaps, namespaces, storageclasses]",
			"namespaceSelector: {matchLabels: {marked: 'yes'}}"),
		hook("object", "/allow/object", configMaps, "objectSelector: {matchLabels: {tier: web}}"),
		hook("scope", "/allow/scope", "{resources: [configmaps, storageclasses], scope: Cluster}", ""),
		hook("exact", "/allow/exact", "{resources: [widgets], apiVersions: [v1beta1]}", "matchPolicy: Exact"),
		hook("equivalent", "/label/old", "{resources: [widgets, widgets/scale], apiVersions: [v1beta1]}", ""),
		hook("events", "/label/new", "{resources: [events], apiGroups: [events.k8s.io]}", byUsers),
		hook("parts", "/label/part", "resources: [pods/*, deployments/scale, bindings]", ""),
		hook("condition", "/allow/condition", "resources: [secrets]", condition("object.data.a == 'eA=='")),
		hook("lenient", "/allow/lenient", "resources: [secrets]", "{failurePolicy: Ignore, "+condition("object.data.b == 'eA=='")+"}"),
		hook("self", "/deny", "resources: [validatingwebhookconfigurations]", "")))
	const widgets, classes = "/apis/example.com/v1/namespaces/$name/widgets", "/apis/storage.k8s.io/v1/storageclasses"
	p.script(
		post("$ns/configmaps", named("a")),
		post("$ns-marked/configmaps", named("a")),
		patch("$ns/configmaps/a", labelled("a", "tier", "web")),
		patch("$ns/configmaps/a", labelled("a", "tier", "db")),
		remove("$ns-marked/configmaps"),
		post("/api/v1/namespaces", labelled(p.namespace+"-new", "marked", "yes")),
		remove("$ns-new"),
		post(classes, merged(named(p.namespace), object{"provisioner": "example.com/disk"})),
		remove(classes+"/$name"),
		post(widgets, parse("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {color: red}}")),
		patch(widgets+"/a/scale", parse("spec: {replicas: 2}")),
		post("$ns/events", parse("{metadata: {name: a}, involvedObject: {namespace: "+p.namespace+"}, message: hello}")),
		post("$ns/pods", pod("a", object{})),
		post("$ns/bindings", parse("{metadata: {name: a}, target: {name: node}}")),
		patch("$ns/pods/a/status", parse("status: {phase: Running}")),
		post("$ns/pods/a/eviction", parse("{apiVersion: policy/v1, kind: Eviction, metadata: {name: a}}")),
		post("$ns/secrets", parse("{metadata: {name: a}, data: {a: eA==}}")),
		post("$ns/secrets", parse("{metadata: {name: b}, data: {a: eQ==, b: eA==}}")),
	)
	p.expect(403, post("$ns/secrets", named("c")))
	p.expect(201, post(registrations+"validatingwebhookconfigurations?dryRun=All", named("exempt")))
}

func TestWebhooksAreToldOfConnectionsAndOfWhoAsks(t *testing.T) {
	p := newPair(t)
	p.script(
		post("$ns/serviceaccounts", named("default")),
		post("$ns/pods", pod("a", object{})),
		post(rbacAPI+"/namespaces/$name/roles", role("writer", rule("", "configmaps", "create"))),
		post(rbacAPI+"/namespaces/$name/rolebindings", grant("writer", "Role", "writer", object{"kind": "Group", "name": "writers"})),
	)
	p.awaitRoles()
	p.register(t,
		mutating("m", hook("connect", "/allow", "{resources: [pods/*], operations: [CONNECT]}", "")),
		validating("v",
			hook("exec", "/deny", "resources: [pods/exec, serviceaccounts/token, localsubjectaccessreviews]", ""),
			hook("who", "/deny", configMaps,
				`matchConditions: [{name: c, expression: "!authorizer.group('').resource('secrets').check('get').allowed()"}]`)))
	p.script(
		post("$ns/pods/a/exec?command=ls&command=-l&stdout=true&container=app", nil),
		get("$ns/pods/a/attach?stdin=true"),
		post("$ns/pods/a/portforward?ports=80,81", nil),
		get("$ns/pods/a/log"),
	)
	p.expect(400, post("$ns/serviceaccounts/default/token", parse("spec: {expirationSeconds: 600}")))
	p.expect(400, post(reviewsAPI+"/namespaces/$name/localsubjectaccessreviews",
		parse("spec: {user: u, resourceAttributes: {verb: get, namespace: "+p.namespace+"}}")))
	p.expect(201, post("$ns/configmaps", named("a")))
	p.expect(400, post("$ns/configmaps", named("b")).with("Impersonate-User", "ada", "Impersonate-Group", "writers"))
}

func TestPodSecuritySeesWhatAWebhookAdded(t *testing.T) {
	p := newPair(t)
	p.create("/api/v1/namespaces", labelled(p.namespace+"-strict", "pod-security.kubernetes.io/enforce", "baseline"))
	p.create(p.expand("$ns-strict/serviceaccounts"), named("default"))
	p.register(t, mutating("m", hook("m", "/obey/mutate", "resources: [pods]", "")))
	const hostPID = `patch [{"op": "add", "path": "/spec/hostPID", "value": `
	p.expect(403, post("$ns-strict/pods", merged(pod("a", object{}), annotated("a", "mutate", hostPID+"true}]"))))
	p.expect(201, post("$ns-strict/pods", merged(pod("a", object{"hostPID": true}), annotated("a", "mutate", hostPID+"false}]"))))
}

func TestAWebhookMayUseTheAPI(t *testing.T) {
	p := newPair(t)
	p.create(p.expand("$ns/configmaps"), parse("{metadata: {name: settings}, data: {value: seven}}"))
	p.register(t,
		mutating("m", hook("read", "/read", "resources: [secrets]", "")),
		validating("v", hook("meddle", "/meddle", "{resources: [configmaps], operations: [UPDATE, DELETE]}", "")))
	if got := text(p.expect(201, post("$ns/secrets", named("a"))), "metadata", "annotations", "read"); got != "seven" {
		t.Errorf("the webhook read %q", got)
	}
	p.expect(201, post("$ns/configmaps", named("a")))
	// A patch and an update with no version start again from what the webhook wrote. An update with one conflicts.
	if got := text(p.expect(200, patch("$ns/configmaps/a", annotated("a", "meddle", "1"))), "data", "meddled"); got != "1" {
		t.Errorf("the patch lost the webhook's write: %q", got)
	}
	path := p.expand("$ns/configmaps/a")
	versioned := p.both(func(s *side) call {
		return call{method: http.MethodPut, path: path, body: merged(s.latest[path], annotated("a", "meddle", "2"))}
	})
	if versioned.Code != http.StatusConflict {
		t.Errorf("an update that was overtaken gave %d", versioned.Code)
	}
	p.expect(200, call{method: http.MethodPut, path: path, body: annotated("a", "meddle", "3")})
	p.expect(200, remove(path))
}

func TestRandomSequencesUnderWebhooksAndPolicies(t *testing.T) {
	const all = `resources: ["*/*"]`
	registered := []registration{
		mutating("m",
			hook("mirror", "/mirror/checked", all, "{reinvocationPolicy: IfNeeded, "+byUsers+"}"),
			hook("check", "/label/checked", all, "{objectSelector: {matchLabels: {tier: web}}, admissionReviewVersions: [v1beta1]}"),
			hook("sidecar", "/sidecar", "{resources: [pods], operations: [CREATE]}", ""),
			hook("stored", "/label/stored", "{resources: [gadgets, gadgets/status], apiVersions: [v1]}", "")),
		validating("v", hook("picky", "/picky", all, byUsers)),
		policy("p", all,
			`validations: [{expression: "object == null || !has(object.metadata.finalizers) || size(object.metadata.finalizers) < 2"}]`),
		enforce("p", "p", "validationActions: [Warn]"),
	}
	registerOnReal(t, registered...)
	// Each subject gets a sequence at least, so a short run has only the weighty ones.
	subjects := slices.DeleteFunc(loadSubjects(), func(s *subject) bool { return s.Weight**hookedSequences < 100 })
	forEachBatch(t, subjects, *hookedSequences, func(t *rapid.T, s *subject) { runSequence(t, newPair(t, registered...), s) })
}
