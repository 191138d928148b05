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
	for feature, test := range map[string]struct {
		request string
		header  []string
	}{
		"nodes/proxy":    {request: "GET /api/v1/nodes/a/proxy"},
		"openapi":        {request: "GET /openapi/v3"},
		"autoscaling/v1": {request: "GET /apis/autoscaling/v1/horizontalpodautoscalers"},
		"tables":         {request: "GET /api/v1/pods", header: []string{"Accept", "application/json;as=Table;v=v1;g=meta.k8s.io"}},
	} {
		c := newCluster("")
		code, answer := c.send(test.request, "", test.header...)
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
