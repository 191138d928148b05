package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/sim/trace"
)

// lastPart is the share of a case, at its end, in which one run may have come further than another.
const lastPart = 0.2

// difference compares a new recording with the closest of those on file. It is empty if they agree.
func difference(stored [][]write, fresh recording) (shortest string) {
	now, nowAt := outline(fresh.writes)
	for _, writes := range stored {
		was, wasAt := outline(writes)
		n := min(len(was), len(now))
		isEarly := func(at float64) bool { return at < fresh.end*(1-lastPart) }
		if slices.Equal(was[:n], now[:n]) && !slices.ContainsFunc(slices.Concat(wasAt[n:], nowAt[n:]), isEarly) {
			return ""
		}
		diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: was, B: now, Context: 1}) // It writes to a buffer.
		if shortest == "" || len(diff) < len(shortest) {
			shortest = diff
		}
	}
	return shortest
}

// outline gives a line for each write that changed more than times, identifiers and messages.
func outline(writes []write) (lines []string, at []float64) {
	for _, w := range writes {
		if line := describe(w); len(lines) == 0 || line != lines[len(lines)-1] {
			lines, at = append(lines, line), append(at, w.T)
		}
	}
	return lines, at
}

func describe(w write) string {
	if w.Type == trace.Deleted {
		return "gone\n"
	}
	words := []string{because(string(w.Status.Phase), w.Status.Reason)}
	if w.Metadata.DeletionTimestamp != nil {
		words = append(words, "deleting")
	}
	for _, c := range w.Status.Conditions {
		words = append(words, because(string(c.Type)+"="+string(c.Status), c.Reason))
	}
	for _, c := range slices.Concat(w.Status.InitContainerStatuses, w.Status.ContainerStatuses, w.Status.EphemeralContainerStatuses) {
		words = append(words, fmt.Sprintf("[%s %s last=%s restarts=%d started=%t ready=%t]",
			c.Name, state(c.State), state(c.LastTerminationState), c.RestartCount, c.Started != nil && *c.Started, c.Ready))
	}
	return strings.Join(words, " ") + "\n"
}

func describeNode(w nodeWrite) string {
	words := []string{fmt.Sprint("gone=", w.Type == trace.Deleted)}
	for _, c := range w.Conditions {
		words = append(words, because(string(c.Type)+"="+string(c.Status), c.Reason))
	}
	for _, taint := range w.Taints {
		words = append(words, taint.ToString())
	}
	return strings.Join(words, " ")
}

func state(s corev1.ContainerState) string {
	switch {
	case s.Running != nil:
		return "running"
	case s.Waiting != nil:
		return because("waiting", s.Waiting.Reason)
	case s.Terminated != nil:
		return because(fmt.Sprint("exit-", s.Terminated.ExitCode), s.Terminated.Reason)
	}
	return "none"
}

func because(what, reason string) string { return strings.TrimSuffix(what+"/"+reason, "/") }
