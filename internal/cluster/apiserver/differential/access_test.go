package differential

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/standin"
)

var policySets = flag.Int("policies", 8, "how many random sets of roles, and of quotas and limits, to compare")

const reviewsAPI = "/apis/authorization.k8s.io/v1"

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, all ...T) T { return all[d.IntN(len(all))] }

func someOf[T any](d dice, most int, all ...T) (some []T) {
	for _, i := range d.Perm(len(all))[:1+d.IntN(most)] {
		some = append(some, all[i])
	}
	return some
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// eachPolicySet runs a test for each seed, and logs how the real server answered.
func eachPolicySet(t *testing.T, test func(*pair, dice)) {
	before := map[int]int{}
	for code, n := range codes {
		before[code] = n
	}
	for i := range uint64(*policySets) { //nolint:gosec // Not negative.
		t.Run(fmt.Sprint(i), func(t *testing.T) { test(newPair(t), dice{rand.New(rand.NewPCG(*seed, i))}) })
	}
	for code, n := range codes {
		before[code] = n - before[code]
	}
	t.Logf("answers by status: %v", before)
}

// alike is both for answers of which tidy first takes what the real server leaves to chance.
func (p *pair) alike(build func(*side) call, tidy func(*answer)) answer {
	want, got := p.real.send(build(p.real)), p.memory.send(build(p.memory))
	c := build(p.memory)
	p.log = append(p.log, fmt.Sprintf("%s %s %v %v -> %d", c.method, c.path, c.header, c.body, got.Code))
	tidy(&want)
	tidy(&got)
	p.compare(want, got)
	return got
}

func (p *pair) awaitReal(what string, done func() bool) {
	for began := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			p.t.Fatalf("the real server has not heard of %s", what)
		}
	}
}

func put(path string, body any) call { return call{method: http.MethodPut, path: path, body: body} }

func patch(path string, body any) call {
	return call{method: http.MethodPatch, path: path, contentType: mergePatch, body: body}
}

func (c call) with(header ...string) call {
	c.header = http.Header{}
	for i := 0; i < len(header); i += 2 {
		c.header.Add(header[i], header[i+1])
	}
	return c
}

func rule(group, resource string, verbs ...string) object {
	return object{"apiGroups": []string{group}, "resources": []string{resource}, "verbs": verbs}
}

func role(name string, rules ...object) object { return merged(named(name), object{"rules": rules}) }

func grant(name, kind, role string, subjects ...object) object {
	return merged(named(name), object{"roleRef": object{"kind": kind, "name": role}, "subjects": subjects})
}

var marks int

// awaitRoles waits for the real server's authorizer, which reads four caches. Each gets its changes in order.
func (p *pair) awaitRoles() {
	marks++
	mark := fmt.Sprint("mark-", marks)
	for _, scope := range [][2]string{{"/cluster", "ClusterRole"}, {"/namespaces/default/", "Role"}} {
		verb := strings.ToLower(scope[1])
		p.real.send(put(rbacAPI+scope[0]+"roles/mark", role("mark", rule("", mark, verb))))
		p.real.send(put(rbacAPI+scope[0]+"rolebindings/mark", grant("mark", scope[1], "mark", object{"kind": "User", "name": mark})))
		p.awaitReal(mark, func() bool {
			asked := object{"user": mark, "resourceAttributes": object{"verb": verb, "resource": mark, "namespace": "default"}}
			return p.real.send(post(reviewsAPI+"/subjectaccessreviews", object{"spec": asked})).Body["status"].(object)["allowed"] == true
		})
	}
}

// A world is a namespace's random roles, and those who may be bound to them.
type world struct {
	*pair
	dice
	tokens map[*side]string // of the account a
}

func (w world) own(name string) string { return w.namespace + "-" + name }

func (w world) account(name string) string {
	return "system:serviceaccount:" + w.namespace + ":" + name
}

func (w world) rules(cluster bool) (rules []object) {
	for range 1 + w.IntN(4) {
		verbs := someOf(w.dice, 4, "get", "list", "create", "update", "patch", "delete", "deletecollection", "*")
		r := object{
			"verbs": verbs, "apiGroups": someOf(w.dice, 2, "", "", "apps", "example.com", "*"),
			"resources": someOf(w.dice, 3, "pods", "pods/status", "configmaps", "deployments", "*/scale", "*/status", "widgets",
				"namespaces",
				"nodes", "leases", "pods/*", "*"),
		}
		switch n := w.IntN(10); {
		case n == 0 && cluster:
			r = object{"verbs": verbs, "nonResourceURLs": someOf(w.dice, 2, "/nothing", "/no*", "/nothing/*", "*")}
		case n <= 2:
			r = object{
				"verbs":     someOf(w.dice, 5, "create", "update", "patch", "bind", "escalate"),
				"apiGroups": []string{"rbac.authorization.k8s.io"},
				"resources": someOf(w.dice, 4, "roles", "rolebindings", "clusterroles", "clusterrolebindings"),
			}
		case n == 3:
			r = object{"verbs": []string{"impersonate"}, "apiGroups": []string{"*"},
				"resources": someOf(w.dice, 5, "users", "groups", "serviceaccounts", "uids", "userextras/scope")}
		}
		if r["resources"] != nil && w.chance(20) {
			r["resourceNames"] = someOf(w.dice, 2, "a", "b", w.own("a"), w.namespace)
		}
		rules = append(rules, r)
	}
	return rules
}

func (w world) binding(name string, cluster bool) object {
	subjects := someOf(w.dice, 3,
		object{"kind": "User", "name": w.own("user")}, object{"kind": "Group", "name": w.own("group")},
		object{"kind": "Group", "name": "system:serviceaccounts:" + w.namespace}, object{"kind": "User", "name": w.account("b")},
		object{"kind": "ServiceAccount", "name": "a", "namespace": w.namespace}, object{"kind": "ServiceAccount", "name": "b"})
	if cluster || w.chance(50) {
		return grant(name, "ClusterRole", oneOf(w.dice, w.own("a"), w.own("a"), w.own("b"), w.own("b"), "missing",
			oneOf(w.dice, "view", "edit", "admin", "system:auth-delegator", "cluster-admin")), subjects...)
	}
	return grant(name, "Role", oneOf(w.dice, "a", "b"), subjects...)
}

// request makes one that changes nothing, so that the real server's caches stay right.
func (w world) request() call {
	in, name := "/namespaces/"+oneOf(w.dice, w.namespace, w.namespace, w.namespace, "kube-public")+"/", oneOf(w.dice, "a", "b", "c")
	collection := oneOf(w.dice, "/api/v1"+in+"pods", "/api/v1"+in+"configmaps", "/apis/apps/v1"+in+"deployments", "/api/v1/pods",
		"/apis/example.com/v1"+in+"widgets", "/api/v1/nodes", "/apis/coordination.k8s.io/v1"+in+"leases", "/apis/other.io/v1"+in+"things")
	const dry, none = "?dryRun=All", "?labelSelector=none%3Dnone"
	switch w.IntN(9) {
	case 0:
		return get(collection + none + oneOf(w.dice, "", "&fieldSelector=metadata.name%3D"+name))
	case 1:
		return get(oneOf(w.dice, collection+"/"+name+oneOf(w.dice, "", "/status", "/scale"), "/api/v1/namespaces/"+w.namespace))
	case 2:
		return call{method: http.MethodDelete, path: collection + oneOf(w.dice, none, "/"+name+dry)}
	case 3:
		return patch(collection+"/"+name+oneOf(w.dice, "", "/status")+dry, object{})
	case 4:
		apply := patch("/api/v1"+in+"configmaps/"+name+dry+"&fieldManager=m",
			merged(named(name), object{"apiVersion": "v1", "kind": "ConfigMap"}))
		apply.contentType = "application/apply-patch+yaml"
		return oneOf(w.dice, apply, post("/api/v1"+in+"configmaps"+dry, named(name)),
			put("/apis/coordination.k8s.io/v1"+in+"leases/"+name+dry, named(name)))
	case 5:
		return get(oneOf(w.dice, "/nothing", "/nothing/more", "/none<", "/apis/apps"))
	}
	cluster := w.chance(30)
	if in = rbacAPI + "/namespaces/" + w.namespace + "/"; cluster {
		in, name = rbacAPI+"/cluster", w.own(name)
	}
	collection, body := in+"roles", role(name, w.rules(cluster)[0])
	if w.chance(50) {
		collection, body = in+"rolebindings", w.binding(name, cluster)
	} else if cluster && w.chance(30) {
		body = merged(named(name), object{"aggregationRule": object{"clusterRoleSelectors": []object{{"matchLabels": object{"a": "b"}}}}})
	}
	return oneOf(w.dice, post(collection+dry, body), put(collection+"/"+name+dry, body),
		patch(collection+"/"+name+dry,
			metadata(oneOf(w.dice, object{"finalizers": []string{"a.b/c"}}, object{"labels": object{"a": "b"}}))))
}

func (w world) review() call {
	spec := object{"resourceAttributes": object{
		"verb": oneOf(w.dice, "get", "watch", "delete", "*"), "group": oneOf(w.dice, "", "", "apps", "*"), "name": oneOf(w.dice, "", "a"),
		"resource": oneOf(w.dice, "pods", "deployments", "secrets", "*"), "subresource": oneOf(w.dice, "", "", "status", "scale"),
		"namespace": oneOf(w.dice, w.namespace, w.namespace, ""),
	}}
	if w.chance(20) {
		spec["nonResourceAttributes"] = object{"verb": "get", "path": oneOf(w.dice, "/nothing", "/healthz", "/metrics")}
		if w.chance(80) {
			delete(spec, "resourceAttributes")
		}
	}
	if w.chance(50) {
		return oneOf(w.dice, post(reviewsAPI+"/selfsubjectaccessreviews", object{"spec": spec}),
			post(reviewsAPI+"/selfsubjectrulesreviews", object{"spec": object{"namespace": oneOf(w.dice, w.namespace, "default", "")}}),
			post("/apis/authentication.k8s.io/v1/selfsubjectreviews", object{}))
	}
	spec["user"] = oneOf(w.dice, w.own("user"), w.account("a"), w.account("b"), "")
	spec["groups"] = oneOf(w.dice, nil, []string{w.own("group")}, []string{"system:authenticated"}, []string{"system:masters"})
	return post(reviewsAPI+oneOf(w.dice, "/", "/namespaces/"+w.namespace+"/local")+"subjectaccessreviews",
		merged(oneOf(w.dice, object{}, object{}, object{}, named("a")), object{"spec": spec}))
}

// asSomebody sends a call with the account's token, or as the administrator, and either may impersonate.
func (w world) asSomebody(c call, adminToo bool) func(*side) call {
	withToken := w.chance(40)
	var header []string
	if !withToken && (!adminToo || w.chance(50)) || withToken && w.chance(30) {
		header = append([]string{"Impersonate-User", oneOf(w.dice, w.own("user"), w.account("a"), w.account("b"), "system:anonymous")},
			oneOf(w.dice, nil, nil, []string{"Impersonate-Group", w.own("group")}, []string{"Impersonate-Uid", "7"},
				[]string{"Impersonate-Extra-Scope", "a"})...)
	}
	return func(s *side) call {
		if withToken {
			return c.with(append([]string{"Authorization", "Bearer " + w.tokens[s]}, header...)...)
		}
		return c.with(header...)
	}
}

// inAnyOrder forgives which of several bindings is found first.
func inAnyOrder(a *answer) {
	status, _ := a.Body["status"].(object)
	if strings.HasPrefix(text(status, "reason"), "RBAC: allowed by ") {
		status["reason"] = "a binding"
	}
	for _, field := range []string{"resourceRules", "nonResourceRules"} {
		rules, _ := status[field].([]any)
		sortByJSON(rules)
	}
	if a.Code == http.StatusNotFound && text(a.Body, "details", "name") == "" { // A path that nothing serves.
		a.Body = nil
	}
}

func TestRandomRolesAllowTheSame(t *testing.T) {
	must(0, standin.AggregateRoles(t.Context(), kubernetes.NewForConfigOrDie(clients.Config(realHost, realTransport))))
	eachPolicySet(t, func(p *pair, d dice) {
		w, in := world{p, d, map[*side]string{}}, rbacAPI+"/namespaces/"+p.namespace
		p.script(post("$ns/serviceaccounts", named("a")), post("$ns/configmaps", named("a")))
		for _, s := range []*side{p.real, p.memory} {
			w.tokens[s] = text(s.send(post("/api/v1/namespaces/"+p.namespace+"/serviceaccounts/a/token", object{})).Body, "status", "token")
		}
		for _, name := range []string{"a", "b"} {
			p.script(post(in+"/roles", role(name, w.rules(false)...)), post(rbacAPI+"/clusterroles", role(w.own(name), w.rules(true)...)),
				post(in+"/rolebindings", w.binding(name, false)), post(rbacAPI+"/clusterrolebindings", w.binding(w.own(name), true)))
		}
		for range 2 {
			p.awaitRoles()
			for range 25 {
				p.alike(w.asSomebody(w.request(), false), inAnyOrder)
			}
			for range 10 {
				p.alike(w.asSomebody(w.review(), true), inAnyOrder)
			}
			p.script(patch(in+"/roles/a", object{"rules": w.rules(false)}), call{method: http.MethodDelete, path: in + "/rolebindings/b"})
		}
		for _, name := range []string{"a", "b"} { // They would slow the real authorizer down.
			p.real.send(call{method: http.MethodDelete, path: rbacAPI + "/clusterrolebindings/" + w.own(name)})
		}
	})
}

func TestAReviewNamesTheBinding(t *testing.T) {
	p := newPair(t)
	in := rbacAPI + "/namespaces/" + p.namespace
	p.script(
		post(in+"/roles", role("reader", rule("", "pods", "get"))),
		post(in+"/rolebindings", grant("a", "Role", "reader", object{"kind": "ServiceAccount", "name": "a"})),
		post(in+"/rolebindings", grant("b", "Role", "missing", object{"kind": "User", "name": "b"})),
	)
	p.awaitRoles()
	for _, user := range []string{"system:serviceaccount:" + p.namespace + ":a", "b", "system:kube-scheduler"} {
		p.script(post(reviewsAPI+"/subjectaccessreviews", object{"spec": object{
			"user": user, "resourceAttributes": object{"verb": "get", "resource": "pods", "namespace": p.namespace},
		}}))
	}
}
