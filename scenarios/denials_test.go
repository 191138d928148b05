package scenarios_test

import (
	"context"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func TestAStepThatAQuotaOrALimitForbidsFails(t *testing.T) {
	pod := barePod("p", "Never", "app")
	quota := func(hard string) string {
		return "apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {" + hard + "}}}\n" + pod
	}
	limit := func(figure string) string {
		return "apply: {apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: Pod, " + figure + "}]}}\n" + pod
	}
	checkAll(t, []runCase{
		{name: "exceeded", steps: quota("pods: 0"), want: scenarios.Failed, says: "exceeded quota"},
		{name: "not stated", steps: quota("limits.cpu: 1"), want: scenarios.Failed, says: "must specify limits.cpu"},
		{name: "minimum", steps: limit("min: {cpu: 1}"), want: scenarios.Failed, says: "minimum cpu"},
		{name: "maximum", steps: limit("max: {cpu: 1}"), want: scenarios.Failed, says: "maximum cpu"},
		{name: "ratio", steps: limit("maxLimitRequestRatio: {cpu: 2}"), want: scenarios.Failed, says: "ratio"},
	})
}

func TestAskingOnceAtEachStartIsNotToKeepAsking(t *testing.T) {
	target := mustLoadTarget(t, podHead)
	target.Controller.ServiceAccount = "default/operator"
	target.Controller.Run = func(ctx context.Context, config *rest.Config, _ sim.Env) error {
		_, _ = kubernetes.NewForConfigOrDie(config).CoreV1().Nodes().Get(ctx, "optional", metav1.GetOptions{})
		<-ctx.Done()
		return nil
	}
	result := scenarios.Run(t.Context(), script(t, target, "create: {}\ncontroller: restart\nwait: 1m", ""), scenarios.RunOptions{})
	if result.Verdict != scenarios.Passed || !strings.Contains(result.String(), "resources: [nodes]") {
		t.Error(result.Report(""))
	}
}
