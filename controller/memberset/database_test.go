package memberset

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pages answers by URL, and opens no socket.
type pages map[string]string

func (p pages) RoundTrip(request *http.Request) (*http.Response, error) {
	body, ok := p[request.URL.String()]
	if !ok {
		return nil, errors.New("refused")
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestHTTPDatabase(t *testing.T) {
	db := HTTPDatabase{Client: &http.Client{Transport: pages{
		"http://192.0.2.1:8529/status":     `{}`,
		"http://[2001:db8::2]:8529/status": `{"maintenance": true}`,
		"http://192.0.2.3:8529/status":     `<html>`,
	}}}
	var pods []*corev1.Pod
	for name, ip := range map[string]string{
		"well": "192.0.2.1", "busy": "2001:db8::2", "garbled": "192.0.2.3", "down": "192.0.2.4", "pending": "",
	} {
		pods = append(pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.PodStatus{PodIP: ip}})
	}
	want := map[string]View{
		"well": {Reachable: true}, "busy": {Reachable: true, Maintenance: true}, "garbled": {}, "down": {}, "pending": {},
	}
	if got, err := db.View(t.Context(), nil, pods); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
