package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/cli"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/podsimtest"
	"github.com/podsim/podsim/sim"
)

// The envtest backend supplies the API server, and starts this test again as a process that runs the command.
func TestKubeletServesScriptedPods(t *testing.T) {
	if pods := os.Getenv("KUBELET_PODS"); pods != "" {
		args := []string{"podsim", "kubelet", "--kubeconfig", os.Getenv("KUBECONFIG"), "--node", "outside", "--pods", pods}
		os.Exit(cli.Run(t.Context(), args, os.Stdout, os.Stderr))
	}
	pods := filepath.Join(t.TempDir(), "pods.yaml")
	if err := os.WriteFile(pods, []byte("pods:\n  - containers: {app: {runs: [{after: 1s, oomKill: main}]}}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	backend := sim.Envtest(sim.EnvtestOptions{})
	suite := podsimtest.Suite{Backend: backend, Target: &scenarios.Target{Controller: sim.Controller{Processes: []sim.Process{
		{Name: "kubelet", Exec: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Env: map[string]string{"KUBELET_PODS": pods}},
	}}}}
	defer suite.Backend.Close()
	suite.Run(t, suite.Parse(t, `
		settle: 0s
		steps:
		  - apply:
		      apiVersion: v1
		      kind: Pod
		      metadata: {name: p}
		      spec:
		        restartPolicy: Never
		        nodeSelector: {kubernetes.io/hostname: outside}
		        tolerations: [{key: podsim.test/fake, operator: Exists}]
		        containers: [{name: app, image: app}]
		  - expect: {phase: Failed, cel: "object.status.containerStatuses[0].state.terminated.reason == 'OOMKilled'"}`))
}

func TestKubeletRefusesBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"empty": "", "typo.yaml": "pods:\n  - containers:\n      app: {rusn: []}\n",
		"calls.yml": "pods: [{containers: {app: {answers: [{exec: a}]}}}]",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for args, want := range map[string]string{
		"":                                    "give --kubeconfig",
		"--kubeconfig missing":                "missing: no such file",
		"--kubeconfig empty":                  "empty: it names no cluster",
		"--kubeconfig empty --pods empty":     "empty:1: the file is empty",
		"--kubeconfig empty --pods typo.yaml": "typo.yaml:3:",
		"--kubeconfig empty --pods calls.yml": "calls.yml:1: pods answer only in a scenario's run",
	} {
		var output strings.Builder
		status := cli.Run(t.Context(), strings.Fields("podsim kubelet "+args), &output, &output)
		if status != 2 || !strings.Contains(output.String(), want) {
			t.Errorf("%q: status %d and %q, want 2 and %q", args, status, output.String(), want)
		}
	}
}
