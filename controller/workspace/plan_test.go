package workspace

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The catalog tests the controller whole. These tests cover what no scenario can bring about or see.

// running returns what a pass sees of a healthy workspace.
func running() observation {
	now := time.Unix(1_000_000, 0)
	w := &Workspace{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "w"}}
	pod := newPod(w, DefaultConfig())
	pod.UID, pod.Spec.SchedulingGates, pod.Spec.NodeName = "p", nil, "n"
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{Name: Container, Ready: true}}}
	w.Status = Status{
		Phase: Running, Since: new(metav1.NewMicroTime(now)), PodStarts: 1, Runtime: Runtime{NodeName: "n", PodName: pod.Name, PodUID: "p"},
	}
	for _, condition := range []string{Deployed, ContentReady, EverReady} {
		w.Status.Conditions = append(w.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue})
	}
	return observation{now: now, workspace: w, pod: pod, nodeName: "n", node: &corev1.Node{}}
}

func (o *observation) with(condition string, status metav1.ConditionStatus, reason string) {
	o.workspace.Status.Conditions = slices.DeleteFunc(o.workspace.Status.Conditions, func(c metav1.Condition) bool {
		return c.Type == condition
	})
	o.workspace.Status.Conditions = append(o.workspace.Status.Conditions, metav1.Condition{Type: condition, Status: status, Reason: reason})
}

func (o *observation) terminated(reason string, code int32, message string) {
	o.pod.Status.ContainerStatuses[0].State.Terminated = &corev1.ContainerStateTerminated{Reason: reason, ExitCode: code, Message: message}
}

func TestCausesTakePrecedenceInOrder(t *testing.T) {
	seen := running()
	for _, c := range []struct {
		reason string
		add    func()
	}{
		{"ContainerFailed", func() { seen.terminated("Error", 1, "boom") }},
		{"OOMKilled", func() { seen.terminated("OOMKilled", 1, "boom") }},
		{"ImagePullFailure", func() {
			waiting := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}}
			seen.pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "injected", State: waiting}}
		}},
		{"PodFailed", func() { seen.pod.Status.Phase, seen.pod.Status.Reason = corev1.PodFailed, "Evicted" }},
		{"MultiplePods", func() { seen.extras = []*corev1.Pod{{}} }},
		{BackupFailure, func() { seen.with(BackupFailure, metav1.ConditionTrue, "") }},
		{InitializationFailure, func() { seen.with(ContentReady, metav1.ConditionFalse, InitializationFailure) }},
	} {
		c.add()
		p := decide(seen, DefaultConfig())
		if got := p.next.Condition(Failed); got.Reason != c.reason || got.Message == "" || p.routine() {
			t.Errorf("got %+v (routine: %v), want the reason %s and a message, from live reads", got, p.routine(), c.reason)
		}
	}
}

func TestAPodRejectedAfterItRanHasNoSuccessor(t *testing.T) {
	seen := running()
	seen.pod.Status.Phase, seen.pod.Status.Reason = corev1.PodFailed, "NodeAffinity"
	seen.pod.Status.ContainerStatuses = nil
	if w := decide(seen, DefaultConfig()).next; w.Status.Phase != Stopping || !w.Is(Failed) || w.Status.NextPodAt != nil {
		t.Errorf("got %+v", w.Status)
	}
}

func TestAHealthyWorkspaceOnlyWaitsForItsTimeOut(t *testing.T) {
	seen := running()
	p := decide(seen, DefaultConfig())
	if wait := p.alarm.Result(seen.now).RequeueAfter; p.changesStatus() || len(p.actions) > 0 || wait != 36*time.Hour {
		t.Errorf("got the status %+v, the actions %v and a wait of %s", p.next.Status, p.actions, wait)
	}
}

func TestLastLogRecord(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ntext":                                   "plain\ntext",
		`{"message":"a"}`:                               "a",
		`{"message":"a","error":"e"}`:                   "a: e",
		`{"message":"a","error":null}`:                  "a",
		`{"message":"a","error":{"code":7}}`:            `a: {"code":7}`,
		`{"message":"a","error":"e"}` + "\r\n{}\nbye":   "a: e",
		`{"error":"e"}` + "\n" + `{"message":"b"}`:      "b",
		`{"message":"a"}` + "\n" + `{"error":"e"}`:      "a",
		`ssage":"cut"}` + "\n" + `{"message":"whole"}`:  "whole",
		`{"message":"whole"}` + "\n" + `{"message":"cu`: "whole",
		`{"message":7}`:                                 `{"message":7}`,
	} {
		if got := lastLogRecord(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestEachMetricCountsAWorkspaceOnce(t *testing.T) {
	seen := running()
	kind := Type("Counted at " + time.Now().String()) // The metrics outlive a test.
	seen.workspace.Spec.Type, seen.workspace.Status.Phase = kind, Initializing
	seen.with(EverReady, metav1.ConditionFalse, "")
	for _, event := range []func(){
		func() {},
		func() { seen.pod.DeletionTimestamp = new(metav1.NewTime(seen.now)) },
		func() { seen.with(BackupFailure, metav1.ConditionTrue, "") },
	} {
		event()
		for range 3 {
			p := decide(seen, DefaultConfig())
			count(&p)
			seen.workspace = p.next
		}
	}
	for name, c := range map[string]struct {
		counter prometheus.Counter
		want    float64
	}{
		"start failures":   {startFailures.WithLabelValues(string(kind)), 0},
		"restores":         {restores.WithLabelValues(string(kind)), 1},
		"restore failures": {restoreFailures.WithLabelValues(string(kind)), 0},
		"backups":          {backups.WithLabelValues(string(kind)), 1},
		"backup failures":  {backupFailures.WithLabelValues(string(kind)), 1},
		"stops":            {stops.WithLabelValues(string(kind), Failed), 1},
	} {
		var m dto.Metric
		if err := c.counter.Write(&m); err != nil || m.GetCounter().GetValue() != c.want {
			t.Errorf("%s: got %v (%v), want %v", name, m.GetCounter().GetValue(), err, c.want)
		}
	}
}

func TestValidateNamesTheBadSetting(t *testing.T) {
	if err := DefaultConfig().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*Config){
		"parse the URL": func(c *Config) { c.URLTemplate = "{{" },
		"Nothing":       func(c *Config) { c.URLTemplate = "{{.Nothing}}" },
		"defaultImage":  func(c *Config) { c.DefaultImage = "" },
		"podRetries":    func(c *Config) { c.PodRetries = -1 },
		"time-out":      func(c *Config) { c.StoppingTimeout.Duration = 0 },
	} {
		config := DefaultConfig()
		spoil(&config)
		if err := config.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
