package cli_test

import (
	"os"
	"path/filepath"
	"testing"
)

// A rule restarts the container only where the API server keeps the rule and the kubelet heeds it.
const needsRestartRules = `
pods: [{containers: {app: {runs: [{after: 2s, exit: 42}, {}]}}}]
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - name: app
            image: app
            restartPolicy: Never
            restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
  - expect: {object: Pod/p, phase: Running, match: {status: {containerStatuses: [{name: app, restartCount: 1}]}}, within: 20s}
`

func podsimFile(t *testing.T, kind, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte("apiVersion: podsim/v1\nkind: "+kind+"\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheFlagWinsOverTheScenarioAndThatOverTheTarget(t *testing.T) {
	asking := func(kind, release, rest string) string { return podsimFile(t, kind, `kubernetes: "`+release+`"`+rest) }
	silent, target := podsimFile(t, "Scenario", needsRestartRules), asking("Target", "1.35", "")
	podsim(t, 1, "run", silent)
	podsim(t, 0, "run", silent, "--target", target)
	podsim(t, 1, "run", asking("Scenario", "1.34", needsRestartRules), "--target", target)
	podsim(t, 0, "run", asking("Scenario", "1.34", needsRestartRules), "--kubernetes", "1.36")
	contains(t, podsim(t, 1, "run", asking("Scenario", "1.37", needsRestartRules), "--kubernetes", "1.34"), "--kubernetes=1.34 --seed 1")
}

func TestABadReleaseIsRefused(t *testing.T) {
	contains(t, podsim(t, 2, "run", "--kubernetes", "v1.37"), "choose from 1.34, 1.35, 1.36, 1.37")
	contains(t, podsim(t, 2, "lint", podsimFile(t, "Scenario", "kubernetes: 1.37"+needsRestartRules)), `write "1.37"`)
	contains(t, podsim(t, 2, "lint", podsimFile(t, "Target", `kubernetes: "1.33"`)), `file.yaml:3: unknown "kubernetes" value "1.33"`)
}

func TestNodesSayWhichReleaseTheyAre(t *testing.T) {
	podsim(t, 0, "run", podsimFile(t, "Scenario", `kubernetes: "1.37"
steps:
  - expect: {object: Node/node-1, match: {status: {nodeInfo: {kubeletVersion: v1.37.2, containerRuntimeVersion: "containerd://2.3.4"}}}}
`))
}

func TestARealServerOfAnotherReleaseSkipsTheScenario(t *testing.T) {
	// No package has a server of 1.35.
	output := podsim(t, 2, "run", podsimFile(t, "Scenario", `kubernetes: "1.35"`+needsRestartRules), "--backend", "envtest")
	contains(t, output, "it asks for Kubernetes 1.35, and this API server is v1.3", "1 skipped")
}

func TestAFindingKeepsItsRelease(t *testing.T) {
	out, target := t.TempDir(), podsimFile(t, "Target", `
sample: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
invariants: [{name: no-user, always: "!has(object.status.containerStatuses) || !has(object.status.containerStatuses[0].user)"}]
`)
	podsim(t, 1, "explore", "--target", target, "--kubernetes", "1.37", "--runs", "1", "--processes", "1", "--fail-fast", "--out", out)
	findings, _ := filepath.Glob(filepath.Join(out, "*.yaml"))
	if len(findings) != 1 {
		t.Fatalf("the findings are %q", findings)
	}
	contains(t, readFile(t, findings[0]), `kubernetes: "1.37"`)
	contains(t, podsim(t, 1, "run", findings[0]), "no-user")
}
