package apiserver_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/cluster/apiserver"
)

// send takes "METHOD PATH" and a YAML body.
func (c *cluster) send(line, body string, header ...string) (code int, answer string) {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(ctx, method, "http://memory"+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/yaml")
	if header != nil {
		request.Header.Set(header[0], header[1])
	}
	response := must(c.server.RoundTrip(request))
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestWhatCannotBeDoneIsRefusedByName(t *testing.T) {
	const (
		createPod = "POST /api/v1/namespaces/default/pods"
		pod       = "{metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}"
		admission = "POST /apis/admissionregistration.k8s.io/v1/"
		podRule   = `{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}`
	)
	gadgets := strings.NewReplacer("widget", "gadget", "Widget", "Gadget").Replace(string(widgetsFile()))
	webhookConverted := strings.Replace(gadgets, "  versions:",
		"  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], "+
			"clientConfig: {service: {name: s, namespace: s}}}}\n  versions:", 1)
	for feature, test := range map[string]struct {
		setup         [][2]string
		request, body string
		header        []string
	}{
		"pods/log":       {request: "GET /api/v1/namespaces/default/pods/a/log"},
		"openapi":        {request: "GET /openapi/v3"},
		"autoscaling/v1": {request: "GET /apis/autoscaling/v1/horizontalpodautoscalers"},
		"tables":         {request: "GET /api/v1/pods", header: []string{"Accept", "application/json;as=Table;v=v1;g=meta.k8s.io"}},
		"conversion webhooks": {
			setup: [][2]string{{
				"POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions", strings.Replace(webhookConverted, "[wd]", "[]", 1),
			}},
			request: "GET /apis/example.com/v1beta1/gadgets",
		},
		"webhook a.example.com": {request: createPod, body: pod, setup: [][2]string{
			{
				admission + "mutatingwebhookconfigurations",
				"{metadata: {name: w}, webhooks: [{name: a.example.com, rules: [" + podRule + "]}]}",
			},
			{"POST /api/v1/namespaces/default/configmaps", "metadata: {name: not-covered}"},
		}},
		"ValidatingAdmissionPolicy p": {request: createPod, body: pod, setup: [][2]string{
			{
				admission + "validatingadmissionpolicies",
				"{metadata: {name: p}, spec: {matchConstraints: {resourceRules: [" + podRule + "]}}}",
			},
			{admission + "validatingadmissionpolicybindings", "{metadata: {name: b}, spec: {policyName: p}}"},
		}},
	} {
		c := newCluster("")
		for _, step := range test.setup {
			if code, answer := c.send(step[0], step[1]); code > http.StatusCreated {
				t.Fatalf("%s: %s", step[0], answer)
			}
		}
		code, answer := c.send(test.request, test.body, test.header...)
		if code != apiserver.StatusRefused || !strings.Contains(answer, feature) || !strings.Contains(answer, " backend\"") {
			t.Errorf("%s: got %d %s", feature, code, answer)
		}
	}
}

func TestAnOversizedRequestIsRefused(t *testing.T) {
	if code, _ := newCluster("").send("POST /api/v1/namespaces", strings.Repeat(" ", 4<<20)); code != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", code)
	}
}
