package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryReportSaysWhatNothingActsOn(t *testing.T) {
	const (
		note     = "nothing acts on HorizontalPodAutoscaler/d: no autoscaler runs"
		scenario = "apiVersion: podsim/v1\nkind: Scenario\ntarget: target.yaml\n" +
			"steps: [create: {}, expect: {match: {status: {replicas: 1}}}]\n"
	)
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	for name, text := range map[string]string{
		"autoscaler.yaml": "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: d}, " +
			"spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}}}",
		"target.yaml": "apiVersion: podsim/v1\nkind: Target\nsetup: [autoscaler.yaml]\nsample: {apiVersion: apps/v1, kind: Deployment, " +
			"metadata: {name: d}, spec: {selector: {matchLabels: {a: d}}, " +
			"template: {metadata: {labels: {a: d}}, spec: {containers: [{name: app, image: app}]}}}}",
		"passes.yaml": scenario,
		"fails.yaml":  strings.Replace(scenario, "replicas: 1", "replicas: 2", 1),
		"many.yaml":   strings.Repeat(scenario+"---\n", 31) + scenario,
	} {
		if err := os.WriteFile(in(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	contains(t, podsim(t, 0, "run", in("passes.yaml"), "--json", in("out.json"), "--junit", in("out.xml"), "--html", in("html")), note)
	contains(t, readFile(t, in("out.json")), `"unserved"`, `"first": "HorizontalPodAutoscaler/d"`)
	contains(t, readFile(t, in("out.xml")), note)
	pages, _ := filepath.Glob(in("html/*.html"))
	if len(pages) != 2 {
		t.Errorf("the pages are %v", pages)
	}
	for _, page := range pages {
		contains(t, readFile(t, page), note)
	}
	contains(t, podsim(t, 1, "run", in("fails.yaml")), note)
	if out := podsim(t, 0, "run", in("many.yaml"), "--parallel", "2"); strings.Count(out, note) != 32 {
		t.Errorf("workers have lost notes:\n%s", out)
	}
	out := podsim(t, 0, "explore", "--target", in("target.yaml"), "--runs", "10", "--out", in("findings"))
	if strings.Count(out, "nothing acts on the HorizontalPodAutoscaler: no autoscaler runs") != 1 {
		t.Errorf("the summary is\n%s", out)
	}
}
