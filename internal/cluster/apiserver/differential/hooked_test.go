package differential

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"
)

// This file gives both sides the same webhooks and policies, and compares what they do beside the answer.

const registrations = "/apis/admissionregistration.k8s.io/v1/"

func parse(text string) (obj object) {
	must(0, yaml.Unmarshal([]byte(text), &obj))
	return obj
}

// hook returns a webhook at a path of the hook server. Its rule and its other fields are in YAML.
func hook(name, path, rule, more string) object {
	return merged(object{
		"name": name + ".example.com", "sideEffects": "None", "admissionReviewVersions": []string{"v1"},
		"clientConfig": hooks.clientConfig(path),
		"rules":        []object{merged(parse(`{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"]}`), parse(rule))},
	}, parse(more))
}

// A registration is a webhook configuration, a policy or a binding.
type registration struct {
	resource string
	object   object
}

func mutating(name string, all ...object) registration {
	return registration{"mutatingwebhookconfigurations", merged(named(name), object{"webhooks": all})}
}

func validating(name string, all ...object) registration {
	return registration{"validatingwebhookconfigurations", merged(named(name), object{"webhooks": all})}
}

func policy(name, rule, spec string) registration {
	rules := []object{merged(parse(`{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"]}`), parse(rule))}
	return registration{"validatingadmissionpolicies",
		merged(named(name), object{"spec": merged(object{"matchConstraints": object{"resourceRules": rules}}, parse(spec))})}
}

func enforce(name, policy, spec string) registration {
	return registration{"validatingadmissionpolicybindings",
		merged(named(name), object{"spec": merged(object{"policyName": policy, "validationActions": []string{"Deny"}}, parse(spec))})}
}

func (s *side) register(t failer, all ...registration) {
	for _, r := range all {
		if a := s.send(post(registrations+r.resource, r.object)); a.Code != http.StatusCreated {
			t.Fatalf("%s: %s", r.resource, text(a.Body, "message"))
		}
	}
}

// registerOnReal returns once the real server obeys. It learns of each resource's objects in order, so a last one that denies
// a probe shows that it knows the others. When the test ends they are deleted, and the same shows that they are gone.
func registerOnReal(t *testing.T, all ...registration) {
	server := newSide(realHost, realTransport)
	server.register(t, all...)
	const rule, selector = "resources: [podtemplates]", "objectSelector: {matchLabels: {probe: %s}}"
	probes := map[string][]registration{
		"mutating":   {mutating("probe", hook("probe", "/deny", rule, fmt.Sprintf(selector, "mutating")))},
		"validating": {validating("probe", hook("probe", "/deny", rule, fmt.Sprintf(selector, "validating")))},
		"policy": {
			policy("probe", rule, "validations: [{expression: 'false'}]"),
			enforce("probe", "probe", "matchResources: {"+fmt.Sprintf(selector, "policy")+"}"),
		},
	}
	for label, probe := range probes {
		if slices.ContainsFunc(all, func(r registration) bool { return r.resource == probe[0].resource }) {
			server.register(t, probe...)
			all = append(all, probe...)
		} else {
			delete(probes, label)
		}
	}
	await := func(allowed bool) {
		for label := range probes {
			template := merged(labelled("probe", "probe", label), object{"template": pod("probe", object{})})
			create := post("/api/v1/namespaces/default/podtemplates?dryRun=All", template)
			eventually(t, func() bool { return allowed == (server.send(create).Code == http.StatusCreated) })
		}
	}
	t.Cleanup(func() {
		hooks.follow(nil)
		for _, r := range all {
			server.send(call{method: http.MethodDelete, path: registrations + r.resource + "/" + text(r.object, "metadata", "name")})
		}
		await(true)
	})
	await(false)
}

func eventually(t failer, done func() bool) {
	err := wait.PollUntilContextTimeout(context.Background(), 2*time.Millisecond, time.Minute, true,
		func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		t.Fatalf("the real server did not catch up: %v", err)
	}
}

// register gives both sides the webhooks and policies. From then on the pair compares reviews and warnings too.
func (p *pair) register(t *testing.T, all ...registration) {
	registerOnReal(t, all...)
	p.intercept(all)
}

func (p *pair) intercept(all []registration) {
	p.memory.register(p.t, all...)
	p.intercepted = true
	hooks.follow(p)
}

var subresources = regexp.MustCompile(`/(status|scale|resize|ephemeralcontainers|finalize)$`)

// awaitCache keeps the real server from first trying a write, webhooks and all, on an old version from its cache.
func (p *pair) awaitCache(c call) {
	path, _, _ := strings.Cut(c.path, "?")
	if path = subresources.ReplaceAllString(path, ""); c.method == http.MethodGet || c.method == http.MethodPost {
		return
	}
	stored := p.real.send(get(path))
	eventually(p.t, func() bool {
		cached := p.real.send(get(path + "?resourceVersion=0"))
		return stored.Body["items"] != nil || stored.Code >= http.StatusInternalServerError ||
			text(cached.Body, "metadata", "resourceVersion") == text(stored.Body, "metadata", "resourceVersion")
	})
}

var (
	aboutInterception = regexp.MustCompile(`webhook "|conversion webhook|ValidatingAdmissionPolicy '`)
	// lowLevel matches the words of a broken connection, and of a decoder.
	lowLevel = regexp.MustCompile(`(timeout=\d+s": |couldn't get version/kind|returned invalid ).*`)
	fraction = regexp.MustCompile(`(:\d\d)\.\d+Z$`)
)

// asStored drops empty lists and fractions of seconds, which the memory server does on arrival.
func asStored(value any) any {
	switch value := value.(type) {
	case object:
		for key, item := range value {
			if value[key] = asStored(item); value[key] == nil {
				delete(value, key)
			}
		}
	case []any:
		if len(value) == 0 {
			return nil
		}
		for i, item := range value {
			value[i] = asStored(item)
		}
	case string:
		return fraction.ReplaceAllString(value, "${1}Z")
	}
	return value
}

// uncompared are the parts of a review that may differ. A new object's managed fields follow those that its writer was shown.
var uncompared = parse(`request:
  userInfo: {uid: null, extra: null}
  object: {metadata: {managedFields: null}, deleteOptions: {apiVersion: null, kind: null}}`)

// interception describes what webhooks and policies did about a request: the reviews, the warnings and the words of a denial.
func (s *side) interception(a answer) answer {
	var warnings, reviews []any
	for _, warning := range s.warnings {
		if strings.Contains(warning, "hook: ") || strings.Contains(warning, "ValidatingAdmissionPolicy") {
			warnings = append(warnings, warning)
		}
	}
	var seen []string
	for _, review := range hooks.take(s) {
		// The real server removes a pod that it has just marked, and may begin with the unmarked one from its cache.
		whole := string(must(json.Marshal(review)))
		if text(review.(object), "request", "operation") != "DELETE" || !slices.Contains(seen, whole) {
			reviews, seen = append(reviews, asStored(merged(review.(object), uncompared))), append(seen, whole)
		}
	}
	body := object{"warnings": warnings, "reviews": reviews}
	if message := text(a.Body, "message"); aboutInterception.MatchString(message) {
		body["message"] = lowLevel.ReplaceAllString(message, "$1")
	}
	return answer{Code: a.Code, Body: body}
}
