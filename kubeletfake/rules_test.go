package kubeletfake_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/scenarios"
)

// TestRules plays scenarios that say what must come of causes which span pods, or which no one recording shows.
func TestRules(t *testing.T) {
	loaded, err := scenarios.Load("testdata/rules.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range loaded {
		t.Run(s.Name, func(t *testing.T) {
			if result := scenarios.Run(t.Context(), s, scenarios.RunOptions{}); result.Verdict != scenarios.Passed {
				t.Errorf("%s %+v", result.Verdict, result.Failure)
			}
		})
	}
}

// runPod runs a pod with more fields in its spec and in its one container, until it is Running.
func runPod(t *testing.T, pods, spec, container string) *scenarios.Result {
	t.Helper()
	text := `{apiVersion: podsim/v1, kind: Scenario, kubernetes: "1.37", ` + pods + ` steps: [
 {apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {` + spec + ` containers: [{` + container + ` name: app, image: app}]}}},
 {expect: {phase: Running}}]}`
	loaded, err := scenarios.Loader{FS: fstest.MapFS{"s.yaml": {Data: []byte(text)}}}.Load("s.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
}

const mountsData = "volumeMounts: [{name: data, mountPath: /data}],"

func TestAFieldThatIsNotModelledSkipsTheScenario(t *testing.T) {
	for reason, c := range map[string]struct{ spec, container string }{
		"seccompProfile":  {spec: "securityContext: {seccompProfile: {type: Localhost, localhostProfile: mine}},"},
		"appArmorProfile": {container: "securityContext: {appArmorProfile: {type: Localhost, localhostProfile: mine}},"},
		"memory limit":    {container: "resources: {limits: {memory: 1Mi}},"},
		"fileKeyRef": {
			"volumes: [{name: data, emptyDir: {}}],", "env: [{name: A, valueFrom: {fileKeyRef: {volumeName: data, path: env, key: A}}}],",
		},
		"hostPath /mnt/x": {"volumes: [{name: data, hostPath: {path: /mnt/x, type: Directory}}],", mountsData},
		"CSI driver a.io": {"volumes: [{name: data, csi: {driver: a.io}}],", mountsData},
		"a server":        {"volumes: [{name: data, nfs: {server: files, path: /}}],", mountsData},
		"preempt":         {"nodeName: node-1, priorityClassName: system-node-critical,", `resources: {requests: {cpu: "9"}},`},
	} {
		t.Run(reason, func(t *testing.T) {
			result := runPod(t, "", c.spec, c.container)
			if result.Verdict != scenarios.Skipped || !strings.Contains(result.Failure.Summary, reason) {
				t.Errorf("%s %+v", result.Verdict, result.Failure)
			}
		})
	}
}

func TestAVolumeThatIsKnownToMountSkipsNothing(t *testing.T) {
	for volume, pods := range map[string]string{
		"hostPath: {path: /var/log/pods, type: Directory}":  "",
		"hostPath: {path: /mnt/x, type: DirectoryOrCreate}": "",
		"csi: {driver: a.io}":                               "pods: [{volumes: {data: {}}}],",
	} {
		if result := runPod(t, pods, "volumes: [{name: data, "+volume+"}],", mountsData); result.Verdict != scenarios.Passed {
			t.Errorf("%s: %s %+v", volume, result.Verdict, result.Failure)
		}
	}
}

func TestAScriptForAVolumeThatNothingMountsFails(t *testing.T) {
	result := runPod(t, "pods: [{volumes: {dta: {error: broken}}}],", "volumes: [{name: data, emptyDir: {}}],", mountsData)
	if result.Verdict != scenarios.Failed || !strings.Contains(result.Failure.Summary, `matched no mounted volume "dta"`) {
		t.Errorf("%s %+v", result.Verdict, result.Failure)
	}
}
