package differential

import (
	"strings"
	"testing"
)

func TestValidatingAdmissionPolicies(t *testing.T) {
	p := newPair(t)
	p.script(
		post("$ns/configmaps", parse("{metadata: {name: limit, labels: {limits: 'yes'}}, data: {most: '3'}}")),
		post("$ns/configmaps", parse("{metadata: {name: loose, labels: {limits: 'yes'}}, data: {most: '4'}}")),
	)
	only := func(name, more string) string {
		return "{matchResources: {objectSelector: {matchLabels: {case: " + name + "}}}, " + more + "}"
	}
	const widgets, secrets = "{resources: [widgets], apiVersions: [v1beta1], operations: [CREATE, UPDATE]}", "resources: [secrets]"
	p.register(t,
		policy("size", widgets, `
paramKind: {apiVersion: v1, kind: ConfigMap}
variables: [{name: most, expression: "int(params.data.most)"}, {name: fits, expression: "object.spec.replicas <= variables.most"}]
validations:
  - expression: variables.fits
    messageExpression: "object.apiVersion + ' in ' + namespaceObject.metadata.name + ' may have ' + string(variables.most)"
  - {expression: "oldObject == null || oldObject.spec.color == object.spec.color", message: no repainting, reason: Forbidden}`),
		enforce("named", "size", only("named", "paramRef: {name: limit, parameterNotFoundAction: Deny}")),
		enforce("warns", "size", only("warns", "validationActions: [Warn, Audit], paramRef: {name: limit, parameterNotFoundAction: Deny}")),
		enforce("all", "size", only("all", "paramRef: {selector: {matchLabels: {limits: 'yes'}}, parameterNotFoundAction: Deny}")),
		enforce("denies", "size", only("denies", "paramRef: {name: none, parameterNotFoundAction: Deny}")),
		enforce("allows", "size", only("allows", "paramRef: {name: none, parameterNotFoundAction: Allow}")),
		policy("strict", secrets, `{matchConditions: [{name: c, expression: "request.name != 'exempt'"}],
			validations: [{expression: "request.operation != 'DELETE' && object.data.a != ''"}]}`),
		enforce("strict", "strict", only("strict", "")),
		policy("lenient", secrets, `{failurePolicy: Ignore, validations: [{expression: "object.data.a != ''"}]}`),
		enforce("lenient", "lenient", only("lenient", "")),
		policy("lost", secrets, "{paramKind: {apiVersion: example.com/v1, kind: Nothing}, validations: [{expression: 'true'}], "+
			"matchConstraints: {objectSelector: {matchLabels: {case: lost}}}}"),
		enforce("lost", "lost", ""),
		policy("unbound", secrets, "validations: [{expression: 'false'}]"),
		enforce("orphan", "none", ""))

	const path = "/apis/example.com/v1/namespaces/$name/widgets"
	widget := func(name string, replicas int) call {
		return post(path, merged(labelled(name, "case", name),
			object{"apiVersion": "example.com/v1", "kind": "Widget", "spec": object{"color": "red", "replicas": replicas}}))
	}
	if got := text(p.expect(422, widget("named", 4)), "message"); !strings.HasSuffix(got, "v1beta1 in "+p.namespace+" may have 3") {
		t.Errorf("the denial is %q", got)
	}
	p.expect(201, widget("named", 3))
	p.expect(403, patch(path+"/named", parse("spec: {color: blue}")))
	p.expect(201, widget("warns", 4))
	p.expect(422, widget("all", 4))
	p.expect(422, widget("denies", 1))
	p.expect(201, widget("allows", 5))
	p.expect(422, post("$ns/secrets", labelled("a", "case", "strict")))
	p.expect(201, post("$ns/secrets", labelled("exempt", "case", "strict")))
	p.expect(201, post("$ns/secrets", merged(labelled("a", "case", "strict"), parse("data: {a: eA==}"))))
	p.expect(422, remove("$ns/secrets/a"))
	p.expect(201, post("$ns/secrets", labelled("b", "case", "lenient")))
	p.expect(422, post("$ns/secrets", labelled("c", "case", "lost")))
}

func TestInvalidPoliciesAndBindings(t *testing.T) {
	p := newPair(t)
	const valid = "validations: [{expression: 'true'}]"
	for _, r := range []registration{
		policy("p", configMaps, ""),
		policy("p", configMaps, "{matchConstraints: null, "+valid+"}"),
		policy("p", "{resources: [], operations: [PATCH]}", valid),
		policy("p", configMaps, "{failurePolicy: Retry, paramKind: {}, "+valid+"}"),
		policy("p", configMaps, "validations: [{expression: 'params.a == 1'}]"),
		policy("p", configMaps, "validations: [{expression: '1', reason: Because, messageExpression: '2'}]"),
		policy("p", configMaps, "{variables: [{name: a, expression: variables.b}], "+valid+"}"),
		policy("p", configMaps, "{matchConditions: [{expression: 'object.'}], auditAnnotations: [{key: a, valueExpression: '1'}]}"),
		policy("p", configMaps, "validations: [{expression: 'true', reason: Unauthorized}]"),
		policy("p", configMaps, "validations: [{expression: '[1].reverse() == [1]'}]"), // This function is new in 1.34.
		enforce("b", "", "validationActions: []"),
		enforce("b", "p", "validationActions: [Deny, Warn, Shout]"),
		enforce("b", "p", "paramRef: {}"),
		enforce("b", "p", "paramRef: {name: a, selector: {}, parameterNotFoundAction: Maybe}"),
		mutating("m", hook("m", "/allow", configMaps, "reinvocationPolicy: Always"), hook("m", "/allow", configMaps, "")),
	} {
		p.expect(422, post(registrations+r.resource+"?dryRun=All", r.object))
	}
}
