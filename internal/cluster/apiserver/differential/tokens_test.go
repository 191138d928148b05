package differential

import (
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const tokenReviews = "/apis/authentication.k8s.io/v1/tokenreviews"

// readToken puts a token's claims in its place, with their times counted from its issue.
func readToken(a *answer) {
	status, _ := a.Body["status"].(object)
	if parts := strings.Split(text(status, "token"), "."); len(parts) == 3 {
		var claims object
		must(0, json.Unmarshal(must(base64.RawURLEncoding.DecodeString(parts[1])), &claims))
		for _, time := range []string{"exp", "nbf", "iat"} {
			claims[time] = claims[time].(float64) - claims["iat"].(float64)
		}
		status["token"], status["expirationTimestamp"] = claims, status["expirationTimestamp"] != nil
	}
}

func withoutToken(a *answer) {
	if spec, isReview := a.Body["spec"].(object); isReview {
		delete(spec, "token")
	}
}

func boundTo(kind, name string) object {
	return object{"boundObjectRef": object{"apiVersion": "v1", "kind": kind, "name": name}}
}

func TestTokens(t *testing.T) {
	p := newPair(t)
	ns, node := "/api/v1/namespaces/"+p.namespace, p.namespace+"-node"
	p.script(
		post("$ns/serviceaccounts", named("a")), post("$ns/serviceaccounts", named("b")), post("$ns/secrets", named("a")),
		post("/api/v1/nodes", named(node)), post("$ns/pods", pod("a", object{"serviceAccountName": "a", "nodeName": node})),
		post("$ns/pods", pod("b", object{"serviceAccountName": "b"})),
	)
	ask := func(spec object) call { return post(ns+"/serviceaccounts/a/token", object{"spec": spec}) }
	review := func(token string, audiences ...string) call {
		return post(tokenReviews, object{"spec": object{"token": token, "audiences": audiences}})
	}
	issue := func(spec object) map[*side]string {
		return map[*side]string{
			p.real: text(p.real.send(ask(spec)).Body, "status", "token"), p.memory: text(p.memory.send(ask(spec)).Body, "status", "token"),
		}
	}
	use := func(tokens map[*side]string) {
		for _, audiences := range [][]string{nil, {"vault"}, {"other", "vault"}} {
			p.alike(func(s *side) call { return review(tokens[s], audiences...) }, withoutToken)
		}
		p.both(func(s *side) call { return get(ns+"/pods").with("Authorization", "Bearer "+tokens[s]) })
	}
	for _, spec := range []object{
		{}, {"audiences": []string{"vault", "mesh"}, "expirationSeconds": 600}, {"expirationSeconds": 599}, {"expirationSeconds": 1 << 33},
		boundTo("Pod", "a"), boundTo("Pod", "b"), boundTo("Pod", "c"), boundTo("Secret", "a"), boundTo("Node", node),
		boundTo("Service", "a"),
		merged(boundTo("Pod", "a"), object{"boundObjectRef": object{"uid": "other"}}),
	} {
		if p.alike(fixed(ask(spec)), readToken).Code == http.StatusCreated {
			use(issue(spec))
		}
	}
	p.script(
		post("$ns/serviceaccounts/c/token", object{}), post("$ns/serviceaccounts/a/token", named("b")),
		post("$ns/serviceaccounts/a/token", metadata(object{"uid": "other"})),
		review(""), review("nonsense"), get("$ns/pods").with("Authorization", "Bearer nonsense"),
	)
	p.alike(fixed(get(ns+"/pods").with("Impersonate-Group", "a")), func(a *answer) { a.Body = nil })

	for _, bound := range []struct {
		path string
		spec object
	}{
		{ns + "/secrets/a", boundTo("Secret", "a")}, {ns + "/pods/a?gracePeriodSeconds=0", boundTo("Pod", "a")},
		{"/api/v1/nodes/" + node, boundTo("Node", node)}, {ns + "/serviceaccounts/a", object{}},
	} {
		// The real server remembers a token that was good, so each look at its cache takes a new one.
		tokens, probes := issue(bound.spec), make([]string, 20)
		for i := range probes {
			probes[i] = text(p.real.send(ask(bound.spec)).Body, "status", "token")
		}
		p.script(call{method: http.MethodDelete, path: bound.path})
		p.awaitReal("the deletion of "+bound.path, func() bool {
			probes = append(probes[1:], probes[0])
			return text(p.real.send(review(probes[0])).Body, "status", "error") != ""
		})
		use(tokens)
	}
}

func TestWhatDelegatedAuthenticationReads(t *testing.T) {
	p, read := newPair(t), get("/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication")
	p.awaitReal("its own ConfigMap", func() bool { return p.real.send(read).Code == http.StatusOK })
	p.alike(fixed(read), func(a *answer) {
		for _, key := range []string{"client-ca-file", "requestheader-client-ca-file"} {
			a.Body["data"].(object)[key] = must(cert.ParseCertsPEM([]byte(text(a.Body, "data", key))))[0].Subject.String()
		}
	})
}

func TestASignersRights(t *testing.T) {
	p := newPair(t)
	const requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
	key := must(keyutil.ParsePrivateKeyPEM(must(keyutil.MakeEllipticPrivateKeyPEM())))
	spec := object{
		"request": must(cert.MakeCSR(key, &pkix.Name{CommonName: "a"}, nil, nil)), "signerName": "example.com/a", "usages": []string{"any"},
	}
	onlyDenials := func(a *answer) {
		if a.Code != http.StatusForbidden {
			a.Body = nil
		}
	}
	p.alike(fixed(post(requests, merged(named(p.namespace), object{"spec": spec}))), onlyDenials)
	p.script(post(rbacAPI+"/clusterrolebindings",
		grant(p.namespace, "ClusterRole", p.namespace, object{"kind": "User", "name": p.namespace})))
	for _, signer := range []string{"example.com/b", "example.com/a", "example.com/*"} {
		p.script(put(rbacAPI+"/clusterroles/"+p.namespace, role(p.namespace,
			rule("*", "*", "patch"), merged(rule("*", "signers", "approve", "sign"), object{"resourceNames": []string{signer}}))))
		p.awaitRoles()
		for _, write := range [][2]string{{"/approval", "Approved"}, {"/status", "Failed"}} {
			status := object{"status": object{"conditions": []object{{"type": write[1], "status": "True"}}}}
			p.alike(fixed(patch(requests+"/"+p.namespace+write[0]+"?dryRun=All", status).with("Impersonate-User", p.namespace)),
				onlyDenials)
		}
	}
}
