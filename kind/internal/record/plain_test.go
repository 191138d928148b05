package main

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestARecordingShowsNothingThatTheBackendAdded(t *testing.T) {
	var pod corev1.Pod
	err := json.Unmarshal([]byte(`{"metadata": {"namespace": "podsim-1a"}, "status": {"hostIP": "172.18.0.3",
		"message": "podsim-1a/p: volume \"podsim-data\": Head \"https://172.18.0.1:2/v2/pull-7/app\"",
		"containerStatuses": [{"name": "app", "image": "172.18.0.1:1/pull-7/app:1", "imageID": "sha256:ab",
			"allocatedResources": {"ephemeral-storage": "0"}, "volumeMounts": [{"name": "podsim-data"}],
			"resources": {"limits": {"ephemeral-storage": "4Mi", "cpu": "1"}, "requests": {"ephemeral-storage": "0"}}}]}}`), &pod)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(plainStatus(&pod))
	want := `{"message":"default/p: volume \"data\": Head \"https://127.0.0.1:5000/v2/app\"","hostIP":"10.99.0.1",` +
		`"containerStatuses":[{"name":"app","state":{},"lastState":{},"ready":false,"restartCount":0,` +
		`"image":"127.0.0.1:5000/app:1","imageID":"127.0.0.1:5000/app@sha256:ab","resources":{"limits":{"cpu":"1"}}}]}`
	if got := plainNames(string(text), &pod); got != want || err != nil {
		t.Errorf("got  %s, %v\nwant %s", got, err, want)
	}
}
