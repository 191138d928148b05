package differential

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A workload is what the generator remembers of one, also while it does not exist.
type workload struct {
	kind, name string
	// numbered says that its pods have names or indexes, and are made side by side.
	numbered bool
	claims   bool
	indexed  bool
	restarts string
	zone     *time.Location
	runs     int
	volumes  bool // they have been made
}

func (w *workload) racesForRoom() bool { return w.numbered || w.kind == "DaemonSet" }

const holdFinalizer = "podsim.test/hold"

func (g *generator) image() string {
	return oneOf(g, "app:1", "app:1", "app:2", "app:2", "app:3", missingImage, stubbornImage)
}

func containers(image string) object {
	return parse(`spec: {containers: [{name: app, image: %q, ports: [{name: http, containerPort: 8080}], resources: {requests: {cpu: 10m}},
		readinessProbe: {exec: {command: [ready]}, periodSeconds: 1, failureThreshold: 1}}]}`, image)
}

// placement is a patch of a pod template, which also takes back any earlier one.
func (g *generator) placement(w *workload) object {
	own := "labelSelector: {matchLabels: {app: " + w.name + "}}"
	const tolerant = "tolerations: [{key: dedicated, operator: Exists}]"
	choices := []string{
		"", "nodeSelector: {zone: b}", "nodeSelector: {zone: nowhere}", tolerant, "nodeSelector: {zone: b}, " + tolerant,
		"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: NotIn, values: [b]}]}]}}}",
		"schedulingGates: [{name: podsim.test/wait}]",
	}
	if !w.racesForRoom() {
		choices = append(choices,
			"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "+
				"[{topologyKey: kubernetes.io/hostname, "+own+"}]}}",
			"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, "+own+"}]}}",
			"topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, "+own+"}]")
	}
	none := parse(`spec: {nodeSelector: null, tolerations: null, schedulingGates: null, topologySpreadConstraints: null,
		affinity: {nodeAffinity: null, podAffinity: null, podAntiAffinity: null}}`)
	return merged(none, parse("spec: {%s}", oneOf(g, choices...)))
}

func (g *generator) template(w *workload) object {
	template := parse(`{metadata: {labels: {app: %s, tier: all}},
		spec: {restartPolicy: %s, automountServiceAccountToken: false, terminationGracePeriodSeconds: %d}}`, w.name, w.restarts, never)
	merged(template, containers(oneOf(g, "app:1", "app:1", g.image())))
	if g.oneIn(4) {
		merged(template, g.placement(w))
	}
	return withoutNulls(template)
}

// some merges each option into a spec, or leaves it out.
func (g *generator) some(spec object, options ...string) object {
	for _, option := range options {
		if g.oneIn(3) {
			merged(spec, parse("{%s}", option))
		}
	}
	return spec
}

func (g *generator) create(w *workload) (steps []step) {
	w.restarts, w.numbered, w.indexed, w.claims = "Always", false, false, false
	sideBySide := !g.has("ResourceQuota") && g.oneIn(3)
	spec := parse("{replicas: %d, selector: {matchLabels: {app: %s}}}", 1+g.IntN(3), w.name)
	switch w.kind {
	case "Deployment":
		spec["progressDeadlineSeconds"] = oneOf(g, never, never, never, 6)
		g.some(spec, g.deploymentStrategy(), g.historyLimit())
	case "ReplicationController":
		spec["selector"] = object{"app": w.name}
	case "StatefulSet":
		spec["serviceName"] = "service"
		g.some(spec, g.statefulSetStrategy(), g.historyLimit())
		if w.numbered = sideBySide; sideBySide {
			spec["podManagementPolicy"] = "Parallel"
		}
		if w.claims = g.oneIn(2); w.claims {
			steps = g.addClaims(w, spec)
		}
	case "DaemonSet":
		delete(spec, "replicas")
		g.some(spec, g.daemonSetStrategy(), g.daemonSetStrategy(), g.historyLimit())
	case "Job", "CronJob":
		spec = g.jobSpec(w, sideBySide)
	}
	spec["template"] = g.template(w)
	if w.kind == "CronJob" {
		w.zone = must(time.LoadLocation(oneOf(g, "UTC", "Asia/Tokyo", "America/Phoenix")))
		spec = g.some(object{"jobTemplate": object{"spec": spec}, "timeZone": w.zone.String(), "schedule": g.schedule(w)},
			g.concurrency(), g.concurrency(), g.jobHistory())
	}
	manifest := object{"spec": spec}
	if g.oneIn(8) {
		manifest["metadata"] = object{"finalizers": []any{holdFinalizer}}
	}
	steps = append(steps, apply(w.kind, w.name, withoutNulls(manifest)))
	if w.kind == "CronJob" {
		steps = append(steps, g.missRun(w))
	}
	return steps
}

// addClaims also makes the volumes, which a bare control plane does not.
func (g *generator) addClaims(w *workload, spec object) (steps []step) {
	class := "absent"
	if !g.oneIn(4) {
		class = placeholder + "-" + w.name
		for i := 0; i < 5 && !w.volumes; i++ {
			steps = append(steps, apply("PersistentVolume", fmt.Sprint(class, "-", i), parse(
				"spec: {storageClassName: %s, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}", class)))
		}
		w.volumes = true
	}
	merged(spec, parse(`volumeClaimTemplates: [{metadata: {name: data},
		spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]`, class))
	merged(spec, parse("%s", g.retention()))
	return steps
}

func (g *generator) jobSpec(w *workload, indexed bool) object {
	w.restarts, w.indexed, w.numbered = oneOf(g, "Never", "Never", "Never", "OnFailure"), indexed, indexed
	spec := parse("{parallelism: %d, backoffLimit: %d}", 1+g.IntN(3), g.IntN(3))
	if indexed || !g.oneIn(4) {
		spec["completions"] = 1 + g.IntN(3)
	}
	g.some(spec, oneOf(g, "suspend: true", "ttlSecondsAfterFinished: 0", "podReplacementPolicy: Failed"))
	action := oneOf(g, "FailJob", "Ignore", "Count")
	if indexed {
		spec["completionMode"] = "Indexed"
		g.some(spec, "successPolicy: {rules: ["+oneOf(g, "{succeededCount: 1}", "{succeededIndexes: '0'}")+"]}")
		if w.restarts == "Never" && g.oneIn(2) {
			spec["backoffLimitPerIndex"], spec["backoffLimit"], action = g.IntN(2), nil, oneOf(g, action, "FailIndex")
			g.some(spec, "maxFailedIndexes: 0")
		}
	}
	if w.restarts == "Never" { // No rule is for the code of SIGTERM: a Job sees that of a pod which it deletes only by chance.
		g.some(spec, "podFailurePolicy: {rules: [{action: "+action+", "+oneOf(g, "onExitCodes: {operator: In, values: [3, 137]}",
			"onExitCodes: {operator: NotIn, values: [1, 143]}", "onPodConditions: [{type: DisruptionTarget, status: 'True'}]")+"}]}")
	}
	return spec
}

func (g *generator) historyLimit() string { return fmt.Sprint("revisionHistoryLimit: ", g.IntN(2)) }

func (g *generator) limits() string {
	return oneOf(g, "maxSurge: 0, maxUnavailable: 1", "maxSurge: 1, maxUnavailable: 0", "maxSurge: 0, maxUnavailable: 60%",
		"maxSurge: 60%, maxUnavailable: 0")
}

func (g *generator) deploymentStrategy() string {
	return oneOf(g, "strategy: {type: Recreate, rollingUpdate: null}", "strategy: {type: RollingUpdate, rollingUpdate: {"+g.limits()+"}}",
		"strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2, maxUnavailable: 1}}")
}

const onDelete = "updateStrategy: {type: OnDelete, rollingUpdate: null}"

func (g *generator) daemonSetStrategy() string {
	rolling := "updateStrategy: {type: RollingUpdate, rollingUpdate: {" + g.limits() + "}}"
	return oneOf(g, onDelete, rolling, rolling, rolling)
}

func (g *generator) statefulSetStrategy() string {
	rolling := fmt.Sprintf("updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: %d, maxUnavailable: %d}}",
		g.IntN(3), 1+g.IntN(2))
	return oneOf(g, onDelete, rolling, rolling)
}

func (g *generator) retention() string {
	return fmt.Sprintf("persistentVolumeClaimRetentionPolicy: {whenScaled: %s, whenDeleted: %s}",
		oneOf(g, "Retain", "Delete"), oneOf(g, "Retain", "Delete"))
}

func (g *generator) concurrency() string {
	return "concurrencyPolicy: " + oneOf(g, "Allow", "Forbid", "Replace")
}

func (g *generator) jobHistory() string {
	return fmt.Sprintf("successfulJobsHistoryLimit: %d, failedJobsHistoryLimit: %d", g.IntN(2), g.IntN(2))
}

// schedule is daily, a minute later for each run that there has been.
func (g *generator) schedule(w *workload) string {
	return fmt.Sprintf("%d %d * * *", w.runs, g.lastNight.In(w.zone).Hour())
}

// missRun makes a run due without a wait, by saying that the last was days ago.
func (g *generator) missRun(w *workload) step {
	w.runs++
	st := patch(w.kind, w.name, "status: {lastScheduleTime: %q}", g.lastNight.AddDate(0, 0, -1-w.runs).UTC().Format(time.RFC3339))
	st.args["subresource"] = "status"
	return st
}

func (g *generator) edit(w *workload, stored metav1.Object) []step {
	if stored.GetDeletionTimestamp() != nil && slices.Contains(stored.GetFinalizers(), holdFinalizer) && g.oneIn(2) {
		others := slices.DeleteFunc(slices.Clone(stored.GetFinalizers()), func(f string) bool { return f == holdFinalizer })
		return []step{patch(w.kind, w.name, "metadata: {finalizers: %s}", encode(others))}
	}
	if g.oneIn(15) {
		return []step{patch(w.kind, w.name, "metadata: {%s: {note: n%d}}", oneOf(g, "labels", "annotations"), g.IntN(3))}
	}
	if w.kind == "CronJob" && g.oneIn(2) {
		return []step{patch(w.kind, w.name, "spec: {schedule: %q}", g.schedule(w)), g.missRun(w)}
	}
	return []step{patch(w.kind, w.name, "spec: {%s}", oneOf(g, g.specEdits(w, stored)...))}
}

func (g *generator) specEdits(w *workload, stored metav1.Object) []string {
	alike, size := g.alike(stored), g.IntN(5)
	if !alike && w.kind != "StatefulSet" {
		size = oneOf(g, 0, 4)
	}
	scale, image := fmt.Sprint("replicas: ", size), "template: "+encode(containers(g.image()))
	place, suspend := "template: "+encode(g.placement(w)), fmt.Sprint("suspend: ", g.oneIn(2))
	label := "template: {metadata: {labels: {track: " + oneOf(g, "canary", "null") + "}}}"
	// A longer minReadySeconds would make pods unavailable that are old on one clock and young on the other.
	common := []string{image, image, image, oneOf(g, label, place, "minReadySeconds: 1")}
	switch w.kind {
	case "Deployment":
		return append(common, scale, scale, scale, place, g.deploymentStrategy(), fmt.Sprint("paused: ", g.oneIn(2)), g.historyLimit())
	case "StatefulSet":
		return append(common, scale, scale, scale, g.statefulSetStrategy(), g.statefulSetStrategy(), g.historyLimit(), g.retention(),
			fmt.Sprintf("ordinals: {start: %d}", g.IntN(2)))
	case "DaemonSet":
		if !alike {
			return []string{image, g.daemonSetStrategy()}
		}
		return append(common, place, place, g.daemonSetStrategy(), g.historyLimit())
	case "Job":
		edits := []string{
			suspend, suspend, fmt.Sprint("parallelism: ", size), oneOf(g, "activeDeadlineSeconds: 1", "ttlSecondsAfterFinished: 0"),
		}
		if w.indexed {
			edits = append(edits, fmt.Sprintf("parallelism: %d, completions: %[1]d", 1+g.IntN(3)))
		}
		return edits
	case "CronJob":
		return []string{suspend, suspend, g.concurrency(), g.jobHistory(), fmt.Sprint("startingDeadlineSeconds: ", oneOf(g, 60, never))}
	default:
		return append(common[2:], scale, scale, scale)
	}
}
