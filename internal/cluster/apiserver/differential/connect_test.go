package differential

import "testing"

func TestRequestsForAKubelet(t *testing.T) {
	p := newPair(t)
	two := []object{{"name": "a", "image": "a"}, {"name": "b", "image": "b"}}
	p.script(
		post("$ns/serviceaccounts", named("user")),
		post("/api/v1/nodes", named(p.namespace)),
		post("$ns/pods", pod("unbound", object{"serviceAccountName": "user"})),
		post("$ns/pods", pod("astray", object{"serviceAccountName": "user", "nodeName": "missing"})),
		post("$ns/pods", pod("bound", object{"serviceAccountName": "user", "nodeName": p.namespace})),
		post("$ns/pods", pod("two", object{"serviceAccountName": "user", "nodeName": p.namespace, "containers": two})),
	)
	for _, subresource := range []string{"log", "exec", "attach", "portforward"} {
		for _, name := range []string{"missing", "unbound", "astray", "bound", "two"} {
			for _, query := range []string{"", "?container=b"} {
				path := "$ns/pods/" + name + "/" + subresource + query
				p.script(get(path), post(path, nil))
			}
		}
	}
	for _, query := range []string{
		"tailLines=-1", "tailLines=0", "tailLines=many", "limitBytes=0", "sinceSeconds=0", "sinceTime=then",
		"sinceSeconds=1&sinceTime=2020-01-01T00:00:00Z",
	} {
		p.script(get("$ns/pods/bound/log?"+query), get("$ns/pods/missing/log?"+query))
	}
}
