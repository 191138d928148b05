package incident_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// podWith is a pod of one container, with a status in YAML.
func podWith(node, status string) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "app", Image: "example.com/denied:1"}}}}
	pod.Name = "p"
	must(0, yaml.UnmarshalStrict([]byte(status), &pod.Status))
	return pod
}

// gives imports a pod. Its scenario must have a cause, and give a status with some words. With no miss, it must be exact.
func gives(t *testing.T, pod *corev1.Pod, cause, words, miss string) string {
	t.Helper()
	imported, versions := replay(t, pod)
	last := versions[len(versions)-1]
	status, text := string(must(json.Marshal(last.Status))), string(imported.YAML)
	if missed := strings.Join(imported.Misses, "\n"); !strings.Contains(missed, miss) || (miss == "") != (imported.Exact == 1) {
		t.Errorf("it misses %q, want %q:\n%s", missed, miss, text)
	}
	if !strings.Contains(text, cause) || !strings.Contains(status, words) || gist(last) != gist(pod) {
		t.Errorf("want the cause %q, and %q in the status of %s:\n%s\n%s", cause, words, gist(pod), status, text)
	}
	return text
}

func TestTheKubeletsOwnEndings(t *testing.T) {
	const (
		memory = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 51200Ki. " +
			"Container app was using 900Mi, request is 64Mi, has larger consumption of memory. "
		unblamed = "The node was low on resource: ephemeral-storage. Threshold quantity: 10120387530, available: 9536572Ki. "
		pids     = "The node was low on resource: pids. Threshold quantity: 1k, available: 12. "
		shutdown = "Pod was terminated in response to imminent node shutdown."
		unknown  = "{terminated: {exitCode: 137, reason: ContainerStatusUnknown}}"
		lost     = "restartCount: 1, state: " + unknown + ", lastState: " + unknown
	)
	exited := func(code int, reason string) string {
		return fmt.Sprintf("state: {terminated: {exitCode: %d, reason: %s}}", code, reason)
	}
	for name, c := range map[string]struct{ phase, reason, message, container, cause, miss string }{
		"memory, lost":      {"Failed", "Evicted", memory, lost, "outcome: unknown", ""},
		"memory, killed":    {"Failed", "Evicted", memory, exited(137, "Error"), "900Mi", ""},
		"memory, exit 0":    {"Succeeded", "", memory, exited(0, "Completed"), "resource: memory", ""},
		"disk, not blamed":  {"Failed", "Evicted", unblamed, exited(143, "Error"), "resource: disk", ""},
		"disk, not started": {"Failed", "Evicted", unblamed, "state: " + unknown, "resource: disk", ""},
		"processes":         {"Failed", "Evicted", pids, exited(1, "Error"), "resource: pid", ""},
		"shutdown":          {"Failed", "Terminated", shutdown, exited(2, "Error"), "shutdown", ""},
		"shutdown, exit 0":  {"Succeeded", "", shutdown, exited(0, "Completed"), "shutdown", ""},
		"inodes":            {"Failed", "Evicted", "The node was low on resource: inodes. ", exited(1, "Error"), "disk", "inodes"},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podWith("n", fmt.Sprintf(`{phase: %s, containerStatuses: [{name: app, %s}],
 conditions: [{type: DisruptionTarget, status: "True", reason: TerminationByKubelet, message: %q}]}`, c.phase, c.container, c.message))
			if pod.Status.Reason = c.reason; c.reason != "" {
				pod.Status.Message = c.message
			}
			words := `"reason":"TerminationByKubelet","message":"`
			if c.miss == "" {
				words += c.message + `"`
			}
			gives(t, pod, c.cause, words, c.miss)
		})
	}
}

func TestARejectionKeepsItsMessage(t *testing.T) {
	for _, c := range []struct{ reason, message, cause string }{
		{"Evicted", "The node had condition: [DiskPressure]. ", "resource: disk"},
		{"Evicted", "The node had condition: [MemoryPressure PIDPressure]. ", "resource: pid"},
		{"NodeShutdown", "Pod was rejected as the node is shutting down.", "shutdown"},
		{"UnexpectedAdmissionError", "Allocate failed due to no healthy devices present for a.io/b, which is unexpected", "reject:"},
		{"OutOfcpu", "Node didn't have enough resource: cpu, requested: 500, used: 1700, capacity: 1930", "reject: OutOfcpu"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			message := "Pod was rejected: " + c.message
			gives(t, podWith("n", fmt.Sprintf("{phase: Failed, reason: %s, message: %q}", c.reason, message)), c.cause, message, "")
		})
	}
}

func TestAWaitingContainerKeepsItsCauseOrSaysSo(t *testing.T) {
	const pull, config = "ErrImagePull", "CreateContainerConfigError"
	for _, c := range []struct{ reason, message, cause, miss string }{
		{pull, `Get "https://example.com/v2/": x509: certificate is not valid for any names`, "error: certificate", ""},
		{pull, "429 Too Many Requests - Server message: toomanyrequests: unauthenticated pull rate limit", "error: rateLimited", ""},
		{pull, "failed to authorize: failed to fetch anonymous token: dial tcp 192.0.2.1:443: i/o timeout", "error: refused", ""},
		{pull, `failed to resolve reference "example.com/denied:1": example.com/denied:1: not found`, "error: notFound", ""},
		{pull, "pull access denied, repository does not exist or may require authorization", "error: unauthorized", ""},
		{pull, "failed to extract layer: write /var/lib/x: no space left on device", "pull:", "no space left on device"},
		{pull, "no match for platform in manifest: not found", "pull:", "no match for platform"},
		{"ImagePullBackOff", `Back-off pulling image "example.com/denied:1"`, "error: notFound", ""},
		{config, `container's runAsUser breaks non-root policy (pod: "p_shop(1)", container: app)`, "runAsUser: 0", ""},
		{config, "failed to sync secret cache: timed out waiting for the condition", "secretKeyRef", "failed to sync secret cache"},
		{"CreateContainerError", "failed to generate spec: not a device node", "createError", ""},
	} {
		t.Run(c.message, func(t *testing.T) {
			const status = "{phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: %s, message: %q}}}]}"
			gives(t, podWith("n", fmt.Sprintf(status, c.reason, c.message)), c.cause, c.reason, c.miss)
		})
	}
}

func unschedulable(message string) *corev1.Pod {
	const status = `{phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %q}]}`
	return podWith("", fmt.Sprintf(status, "0/3 nodes are available: "+message+". preemption: 0/3 nodes are available: 3 No victims."))
}

// schedulerSays has what a scheduler said, and what the scenario's must say.
var schedulerSays = []struct{ was, is string }{
	{"3 Insufficient example.com/gpu", "Insufficient example.com/gpu"},
	{"2 Insufficient cpu, 3 Insufficient memory", "Insufficient cpu, 1 Insufficient memory"},
	{"3 Insufficient hugepages-2Mi", "Insufficient hugepages-2Mi"},
	{"3 Too many pods", "Too many pods"},
	{"pod has unbound immediate PersistentVolumeClaims", "unbound immediate PersistentVolumeClaims"},
	{`persistentvolumeclaim "data-0" not found`, `\"data-0\" not found`},
	{`persistentvolumeclaim "data-1" is being deleted`, `\"data-1\" is being deleted`},
	{"3 node(s) had volume node affinity conflict", "PersistentVolume's node affinity"},
	{"3 node(s) didn't find available persistent volumes to bind", "find available persistent volumes"},
	{"3 node(s) had untolerated taint {gpu: yes}", "untolerated taint"},
	{"3 node(s) had taint {a: b}, that the pod didn't tolerate", "untolerated taint"},
	{"3 node(s) were unschedulable", "were unschedulable"},
	{"3 node(s) didn't match node selector", "node affinity/selector"},
	{"3 node(s) didn't have free ports for the requested pod ports", "free ports"},
	{"3 node(s) didn't match pod affinity rules", "pod affinity rules"},
	{"3 node(s) didn't match pod anti-affinity rules", "match pod anti-affinity rules"},
	{"3 node(s) didn't satisfy existing pods anti-affinity rules", "existing pods anti-affinity rules"},
	{"3 node(s) didn't match pod topology spread constraints", "topology spread constraints."},
	{"3 node(s) didn't match pod topology spread constraints (missing required label)", "missing required label"},
}

func TestAnUnschedulablePodKeepsItsReason(t *testing.T) {
	for _, says := range schedulerSays {
		t.Run(says.was, func(t *testing.T) { gives(t, unschedulable(says.was), "", says.is, "") })
	}
	gives(t, unschedulable("1 node(s) had untolerated taint {a: b}, 2 Insufficient cpu"), "", "Insufficient cpu", "untolerated taint")
	gives(t, unschedulable("3 node(s) exceed max volume count"), "", "Unschedulable", "exceed max volume count")
}

func TestUnschedulablePodsShareAScenario(t *testing.T) {
	pods := []*corev1.Pod{lastRecorded("exit1-never"), podWith("n", `{phase: Pending, conditions: [{type: PodScheduled, status: "True"}]}`)}
	for _, says := range schedulerSays {
		pods = append(pods, unschedulable(says.was))
	}
	if imported, _ := replay(t, pods...); imported.Exact != len(pods) {
		t.Errorf("it misses %q", imported.Misses)
	}
}

func TestAPodThatWasOnlyScheduledGoesThroughTheScheduler(t *testing.T) {
	gives(t, podWith("n", `{phase: Pending, conditions: [{type: PodScheduled, status: "True"}]}`), "down", `"status":"True"`, "")
}

func TestOnlyTheLastRunHasTheMessage(t *testing.T) {
	pod := podWith("n", `{phase: Running, containerStatuses: [{name: app, restartCount: 18, ready: true, state: {running: {}},
 lastState: {terminated: {exitCode: 1, reason: Error, message: cannot reach the store}}}]}`)
	if text := gives(t, pod, "runs", "cannot reach the store", ""); strings.Count(text, "cannot reach the store") != 1 {
		t.Errorf("want the message once:\n%s", text)
	}
}

func TestEphemeralContainersAreAdded(t *testing.T) {
	pod := podWith("n", `{phase: Running, containerStatuses: [{name: app, ready: true, state: {running: {}}}], ephemeralContainerStatuses: [
 {name: a, state: {terminated: {exitCode: 130, reason: Error}}}, {name: b, state: {running: {}}}]}`)
	gives(t, pod, "ephemeralcontainers", `"exitCode":130`, "")
}

func TestRestartRulesChooseARelease(t *testing.T) {
	pod := podWith("n", `{phase: Running, containerStatuses: [{name: app, restartCount: 2, ready: true, state: {running: {}},
 lastState: {terminated: {exitCode: 42, reason: Error}}}]}`)
	must(0, yaml.Unmarshal([]byte(`{restartPolicy: Never, containers: [{name: app, restartPolicy: Never,
 restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]}]}`), &pod.Spec))
	gives(t, pod, `kubernetes: "1.35"`, `"exitCode":42`, "")
}
