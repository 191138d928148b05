package matchers_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	. "github.com/podsim/podsim/scenarios/matchers"
)

func killAPod(t *testing.T, target *scenarios.Target) *scenarios.Result {
	return scenarios.Run(t.Context(), &scenarios.Scenario{Target: target, Settle: new(time.Minute), Steps: []scenarios.Step{
		{Apply: &scenarios.Apply{Objects: []scenarios.Fields{pod()}}},
		{OOMKill: &scenarios.Container{}},
	}}, scenarios.RunOptions{})
}

func pod() scenarios.Fields {
	return scenarios.Fields{
		"apiVersion": "v1", "kind": "Pod", "metadata": scenarios.Fields{"name": "p"},
		"spec": scenarios.Fields{"restartPolicy": "Never", "containers": []scenarios.Fields{{"name": "app", "image": "app"}}},
	}
}

func TestOnAResultWithoutATarget(t *testing.T) {
	g, result := NewWithT(t), killAPod(t, nil)
	g.Expect(result).To(And(Pass(), HavePhase(corev1.PodFailed), HavePhases("Pending", "Running", "Failed"),
		HaveCondition("Ready", "False")))
	g.Expect(result).NotTo(Or(Violate("converges"), HavePhase("Running"), HavePhases("Pending", "Failed"),
		HaveCondition("Absent", "False")))
	g.Expect(History(result, "Pod/p")).To(ContainElement(And(HavePhase("Running"), HaveCondition(corev1.PodReady, "True"))))
	g.Expect(HavePhases("Pending").FailureMessage(result)).To(ContainSubstring(`["Pending" "Running" "Failed"]`))

	// Negating a matcher must not pass for an object that never was.
	g.Expect(HavePhase("Running").Match(History(result, "Pod/q"))).Error().To(MatchError("the run has no such object"))
	g.Expect(Pass().Match("passed")).Error().To(HaveOccurred())
}

func TestOnATargetsOwnPhases(t *testing.T) {
	phase, err := properties.PhaseCEL(`object.status.phase == "Failed" ? "Dead" : "Alive"`)
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	result := killAPod(t, &scenarios.Target{Sample: pod(), Rules: properties.Rules{Phase: phase, Settled: []string{"Alive"}}})
	g.Expect(result).To(And(Not(Pass()), Violate(properties.Converges), HavePhases("Alive", "Dead")))
	g.Expect(Pass().FailureMessage(result)).To(ContainSubstring("Timeline:"))
}

func ExampleHavePhase() {
	fmt.Println(HavePhase(corev1.PodRunning).Match(&corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning}}))
	// Output: true <nil>
}
