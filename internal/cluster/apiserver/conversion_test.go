package apiserver_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/cluster/apiserver"
	"github.com/podsim/podsim/internal/webhooks"
)

const (
	storedWidgets    = "/apis/example.com/v1/namespaces/default/widgets"
	convertedWidgets = "/apis/example.com/v1beta1/namespaces/default/widgets"
	widgetsCRD       = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com"
)

// converter is a Caller with a conversion webhook, which notes in each Widget the version that it made.
type converter struct {
	calls int
	down  bool
}

func (*converter) Await(_ string, calls func()) { calls() }

func (c *converter) Call(_ webhooks.Callee, req *http.Request) (*http.Response, error) {
	if c.calls++; c.down {
		return nil, errors.New("down")
	}
	var review apiextensionsv1.ConversionReview
	must(0, json.NewDecoder(req.Body).Decode(&review))
	obj := &unstructured.Unstructured{}
	must(0, obj.UnmarshalJSON(review.Request.Objects[0].Raw))
	obj.SetAPIVersion(review.Request.DesiredAPIVersion)
	must(0, unstructured.SetNestedField(obj.Object, obj.GroupVersionKind().Version, "spec", "note"))
	review.Request.Objects[0].Raw = must(obj.MarshalJSON())
	review.Response = &apiextensionsv1.ConversionResponse{
		UID: review.Request.UID, ConvertedObjects: review.Request.Objects, Result: metav1.Status{Status: metav1.StatusSuccess},
	}
	recorder := httptest.NewRecorder()
	must(0, json.NewEncoder(recorder).Encode(review))
	return recorder.Result(), nil
}

func convertedDefinition(reviewVersion string) *apiextensionsv1.CustomResourceDefinition {
	crd := widgetDefinition()
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: "Webhook", Webhook: &apiextensionsv1.WebhookConversion{
		ConversionReviewVersions: []string{reviewVersion},
		ClientConfig: &apiextensionsv1.WebhookClientConfig{
			Service: &apiextensionsv1.ServiceReference{Namespace: "s", Name: "s"},
		},
	}}
	return crd
}

// converting returns a server with a Widget called a.
func converting(t *testing.T, reviewVersion string) (*cluster, *converter) {
	hook := &converter{}
	compiled := must(apiserver.Compile([]*apiextensionsv1.CustomResourceDefinition{convertedDefinition(reviewVersion)}))
	c := &cluster{server: apiserver.New(apiserver.Options{Schemas: compiled, Webhooks: hook})}
	c.expect(t, 201, "POST "+storedWidgets, string(must(newWidget().MarshalJSON())))
	return c, hook
}

func (c *cluster) expect(t *testing.T, want int, line, body string) string {
	t.Helper()
	contentType := "application/yaml"
	if strings.HasPrefix(line, "PATCH") {
		contentType = "application/json-patch+json"
	}
	code, answer := c.send(line, body, "Content-Type", contentType)
	if code != want {
		t.Fatalf("%s: got %d %s", line, code, answer)
	}
	return answer
}

func (c *cluster) watchLines(t *testing.T, path string) *bufio.Reader {
	response := must(c.server.RoundTrip(must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://memory"+path, nil))))
	t.Cleanup(func() { _ = response.Body.Close() })
	return bufio.NewReader(response.Body)
}

const repaint = `[{"op": "replace", "path": "/spec/color", "value": "blue"}]`

func TestTheStoredVersionNeedsNoConversion(t *testing.T) {
	c, hook := converting(t, "v1")
	hook.down = true
	c.expect(t, 200, "PATCH "+widgetsCRD, `[{"op": "add", "path": "/spec/conversion/webhook/clientConfig/service/port", "value": 8443}]`)
	events := c.watchLines(t, storedWidgets+"?watch=true")
	c.expect(t, 200, "PATCH "+storedWidgets+"/a", repaint)
	c.expect(t, 200, "GET "+storedWidgets+"?fieldSelector=spec.color%3Dblue", "")
	c.expect(t, 200, "DELETE "+widgetsCRD, "")
	c.expect(t, 404, "GET "+widgetsCRD, "")
	if all := string(must(io.ReadAll(events))); !strings.Contains(all, "DELETED") || hook.calls != 0 {
		t.Errorf("after %d calls the watch has %s", hook.calls, all)
	}
}

func TestEachChangeIsConvertedOnceForListsAndWatches(t *testing.T) {
	for _, reviewVersion := range []string{"v1", "v1beta1"} {
		c, hook := converting(t, reviewVersion)
		const streamingList = "?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
		all := c.watchLines(t, convertedWidgets+streamingList)
		red := c.watchLines(t, convertedWidgets+"?watch=true&fieldSelector=spec.color%3Dred")
		c.expect(t, 200, "PATCH "+storedWidgets+"/a", repaint)
		for events, types := range map[*bufio.Reader][]string{all: {"ADDED", "BOOKMARK", "MODIFIED"}, red: {"ADDED", "DELETED"}} {
			for _, want := range types {
				if line := must(events.ReadString('\n')); !strings.Contains(line, want) ||
					want != "BOOKMARK" && !strings.Contains(line, `"note":"v1beta1"`) {
					t.Errorf("want %s, got %s", want, line)
				}
			}
		}
		if c.expect(t, 200, "GET "+convertedWidgets, ""); hook.calls != 2 {
			t.Errorf("two changes took %d calls", hook.calls)
		}
	}
}

func TestAWatchEndsWhenAChangeCannotBeConverted(t *testing.T) {
	c, hook := converting(t, "v1")
	events := c.watchLines(t, convertedWidgets+"?watch=true")
	hook.down = true
	c.expect(t, 200, "PATCH "+storedWidgets+"/a", repaint)
	if all := string(must(io.ReadAll(events))); strings.Count(all, "\n") != 1 || !strings.Contains(all, "ADDED") {
		t.Errorf("the watch has %s", all)
	}
	c.expect(t, 429, "GET "+convertedWidgets+"?watch=true", "")
	c.expect(t, 500, "GET "+convertedWidgets, "")
	hook.down = false
	c.expect(t, 200, "GET "+convertedWidgets, "")
}

func TestAnObjectStaysInItsOldVersionUntilItIsWritten(t *testing.T) {
	c, hook := converting(t, "v1")
	c.expect(t, 200, "PATCH "+widgetsCRD, `[{"op": "replace", "path": "/spec/versions/0/storage", "value": false},
		{"op": "replace", "path": "/spec/versions/1/storage", "value": true}]`)
	hook.down = true
	c.expect(t, 200, "GET "+storedWidgets+"/a", "")
	c.expect(t, 500, "GET "+convertedWidgets+"/a", "")
	hook.down = false
	c.expect(t, 200, "PATCH "+convertedWidgets+"/a", "[]")
	hook.down = true
	c.expect(t, 500, "GET "+storedWidgets+"/a", "")
	c.expect(t, 200, "GET "+convertedWidgets+"/a", "")
}

func TestOwnersInThreeVersionsAreReportedAsUnordered(t *testing.T) {
	crd := convertedDefinition("v1")
	third := *crd.Spec.Versions[1].DeepCopy()
	third.Name = "v1alpha1"
	crd.Spec.Versions = append(crd.Spec.Versions, third)
	var unordered []string
	c := &cluster{server: apiserver.New(apiserver.Options{
		Schemas: must(apiserver.Compile([]*apiextensionsv1.CustomResourceDefinition{crd})), Webhooks: &converter{},
		OnUnordered: func(what string) { unordered = append(unordered, what) },
	})}
	c.expect(t, 201, "POST "+storedWidgets, string(must(newWidget().MarshalJSON())))
	for _, version := range []string{"v1beta1", "v1alpha1"} {
		path := strings.Replace(storedWidgets, "v1", version, 1) + "/a?fieldManager=" + version
		body := "{apiVersion: example.com/" + version + ", kind: Widget, metadata: {name: a, labels: {" + version + ": a}}}"
		code, answer := c.send("PATCH "+path, body, "Content-Type", "application/apply-patch+yaml")
		if code != http.StatusOK || len(unordered) > 0 != (version == "v1alpha1") {
			t.Fatalf("in %s: %d %s, and unordered are %q", version, code, answer, unordered)
		}
	}
}
