package faults

import (
	"net/http"
	"net/http/httptest"
	"testing"

	cbor "k8s.io/apimachinery/pkg/runtime/serializer/cbor/direct"
)

// The memory server takes no CBOR, but a real one may.
func TestAVersionIsFoundInCBOR(t *testing.T) {
	for _, version := range []string{"", "7"} {
		req := httptest.NewRequest(http.MethodPut, "/api/v1/namespaces/n/pods/a", nil)
		req.Header.Set("Content-Type", "application/cbor")
		c, _ := parseCall(req)
		var err error
		c.body, err = cbor.Marshal(map[string]any{"spec": map[string]any{}, "metadata": map[string]any{"resourceVersion": version}})
		if got := c.version(); err != nil || got != version {
			t.Errorf("got %q, %v, want %q", got, err, version)
		}
	}
}
