package kubeletfake_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/scenarios"
)

var update = flag.Bool("update", false, "rewrite the outlines in testdata/combinations")

// TestCombinations plays causes of which there is no recording. The outline beside each file of
// scenarios is the fake's own, kept so that a change to a rule shows all that it changes.
func TestCombinations(t *testing.T) {
	files, err := filepath.Glob("testdata/combinations/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("no combinations: %v", err)
	}
	for _, file := range files {
		stem := strings.TrimSuffix(file, ".yaml")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			got := outlineAll(t, file)
			if *update {
				if err := os.WriteFile(stem+".txt", []byte(strings.Join(got, "\n")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(stem + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(strings.Split(string(want), "\n"), got); diff != "" {
				t.Errorf("the writes have changed (-before +now); if they are right, run with -update:\n%s", diff)
			}
		})
	}
}

func outlineAll(t *testing.T, file string) (lines []string) {
	t.Helper()
	loaded, err := scenarios.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range loaded {
		lines = append(lines, s.Name)
		run := play(t, *s, 0)
		for _, w := range run.writes {
			if w.Status.StartTime != nil && w.T <= run.end {
				lines = append(lines, fmt.Sprintf("%4.0f  %s", w.T, outline(w)))
			}
		}
		lines = append(lines, "")
	}
	return lines
}

// outline is a write in one line. It leaves out the conditions that are as in a pod that runs.
func outline(w write) string {
	pod := []string{string(w.Status.Phase), w.Status.Reason}
	switch {
	case w.Type == "DELETED":
		return "gone"
	case w.Metadata.DeletionTimestamp != nil:
		pod = append(pod, fmt.Sprint("grace=", *w.Metadata.DeletionGracePeriodSeconds))
	}
	for _, c := range w.Status.Conditions {
		switch isTrue := c.Status == corev1.ConditionTrue; {
		case c.Type == corev1.DisruptionTarget:
			pod = append(pod, c.Reason)
		case c.Type == corev1.PodReadyToStartContainers && !isTrue:
			pod = append(pod, "no-sandbox")
		case c.Type == corev1.PodInitialized && !isTrue:
			pod = append(pod, "uninitialized")
		case c.Type == corev1.PodReady && !isTrue:
			pod = append(pod, strings.TrimSuffix("unready:"+strings.TrimPrefix(c.Reason, "ContainersNotReady"), ":"))
		}
	}
	parts := []string{strings.Join(strings.Fields(strings.Join(pod, " ")), " ")}
	for _, s := range slices.Concat(w.Status.InitContainerStatuses, w.Status.ContainerStatuses) {
		parts = append(parts, outlineContainer(s))
	}
	return strings.Join(parts, " | ")
}

func outlineContainer(s corev1.ContainerStatus) string {
	text := s.Name + " " + stateName(s.State)
	if s.State.Running != nil && !*s.Started {
		text += " unstarted"
	}
	if s.State.Running != nil && !s.Ready {
		text += " unready"
	}
	if s.RestartCount > 0 {
		text += fmt.Sprint(" restarts=", s.RestartCount)
	}
	if last := stateName(s.LastTerminationState); last != "" {
		text += " last=" + last
	}
	return text
}

func stateName(s corev1.ContainerState) string {
	switch {
	case s.Waiting != nil:
		return s.Waiting.Reason
	case s.Terminated != nil:
		return fmt.Sprintf("%s/%d", s.Terminated.Reason, s.Terminated.ExitCode)
	case s.Running != nil:
		return "running"
	default:
		return ""
	}
}
