package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	fewestSteps = 6
	mostSteps   = 10
)

var workloadKinds = []string{"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob"}

// A generator makes up one sequence, each step in view of where the last left things.
type generator struct {
	*rand.Rand
	now       snapshot
	left      int
	queued    []step
	workloads []*workload
	// lastNight is when CronJobs were last due. It is hours from any time that either clock shows.
	lastNight time.Time
}

func generate(seed uint64) source {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), lastNight: time.Now().Add(-6 * time.Hour).Truncate(time.Hour)}
	g.left = fewestSteps + g.IntN(mostSteps-fewestSteps+1)
	return g.next
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// next does not count the steps that only prepare for another.
func (g *generator) next(now snapshot) (step, bool) {
	if len(g.queued) == 0 && g.left == 0 {
		return step{}, false
	}
	if g.now = now; len(g.queued) == 0 {
		for len(g.queued) == 0 {
			g.queued = g.draw()
		}
		g.left--
	}
	next := g.queued[0]
	g.queued = g.queued[1:]
	return next, true
}

// draw returns nothing if what it has drawn does not apply.
func (g *generator) draw() []step {
	if len(g.workloads) == 0 {
		return g.addWorkload()
	}
	w := oneOf(g, g.workloads...)
	stored := g.now.find(w.kind, w.name)
	switch n := g.IntN(100); {
	case stored == nil && n < 60:
		return g.create(w)
	case n < 44 && stored != nil:
		return g.edit(w, stored)
	case n < 68:
		return g.strikePod()
	case n < 73 && stored != nil:
		return []step{{verb: "delete", kind: w.kind, name: w.name, args: g.propagation()}}
	case n < 78:
		return g.removeDependent()
	case n < 81:
		return g.addWorkload()
	case n < 83:
		return g.addPod(w)
	case n < 89:
		return g.budget(w)
	case n < 95:
		return g.service(w)
	default:
		return g.quota(w)
	}
}

func (g *generator) propagation() object {
	return object{"propagation": oneOf(g, "background", "foreground", "orphan")}
}

func (g *generator) has(kind string) bool {
	return slices.ContainsFunc(g.now, func(e *entry) bool { return e.kind == kind })
}

// addWorkload adds none under a quota, for which two would race.
func (g *generator) addWorkload() []step {
	if len(g.workloads) == 2 || g.has("ResourceQuota") {
		return nil
	}
	oftener := []string{"Deployment", "Deployment", "StatefulSet", "StatefulSet", "Job", "Job", "DaemonSet"}
	kind := oneOf(g, append(oftener, workloadKinds...)...)
	w := &workload{kind: kind, name: []string{"one", "two"}[len(g.workloads)]}
	g.workloads = append(g.workloads, w)
	return g.create(w)
}

// addPod makes a pod that a workload may adopt.
func (g *generator) addPod(w *workload) []step {
	name := w.name + oneOf(g, "-1", "-stray")
	if g.now.find("Pod", name) != nil || w.claims ||
		!slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet"}, w.kind) {
		return nil
	}
	pod := g.template(w)
	// It has a cost of its own, and is at rest before it gets the label, so that the choice of a pod to delete is not left to chance.
	merged(pod, parse("metadata: {labels: {app: released}, annotations: {%s: '%s'}}", corev1.PodDeletionCost, oneOf(g, "5", "-5")))
	return []step{apply("Pod", name, pod), patch("Pod", name, "metadata: {labels: {app: %s}}", w.name)}
}

func (g *generator) strikePod() []step {
	onRunning := func(verb, args string) step { return step{verb: verb, running: true, args: parse("%s", args)} }
	onAny := func(verb, args string) step { return step{verb: verb, args: parse("%s", args)} }
	st := oneOf(g,
		onRunning("exit", "code: 0"), onRunning("exit", "code: 0"), onRunning("exit", "code: 1"), onRunning("exit", "code: 3"),
		onRunning("oomKill", "{}"), onRunning("evict", "by: kubelet"), onRunning("probe", "readiness: false"),
		onRunning("probe", fmt.Sprint("readiness: ", g.oneIn(2))),
		onAny("evict", "by: api"), onAny("delete", "{}"), onAny("delete", "force: true"),
		onAny("patch", oneOf(g, "merge: {metadata: {labels: {app: released}}}", "merge: {metadata: {labels: {tier: null}}}",
			"merge: {metadata: {annotations: {"+corev1.PodDeletionCost+": '-1'}}}")))
	st.kind, st.pick = "Pod", g.IntN(60)
	candidates := slices.DeleteFunc(slices.Clone(g.now), func(e *entry) bool { return e.kind != "Pod" || st.running && !runs(e) })
	// A kubelet that evicts a pod waits out its grace period.
	if len(candidates) == 0 || st.args["by"] == "kubelet" &&
		candidates[st.pick%len(candidates)].stored.(*corev1.Pod).Spec.Containers[0].Image == stubbornImage {
		return nil
	}
	return []step{st}
}

func (g *generator) removeDependent() []step {
	kind := oneOf(g, "ReplicaSet", "Job", "ControllerRevision", "PersistentVolumeClaim", "Endpoints", "EndpointSlice")
	if !g.has(kind) {
		return nil
	}
	return []step{{verb: "delete", kind: kind, pick: g.IntN(60), args: object{}}}
}

func (g *generator) selector(w *workload) string {
	return oneOf(g, "{app: "+w.name+", tier: null}", "{app: "+w.name+", tier: null}", "{app: null, tier: all}")
}

// keep creates an object, or else edits or deletes it.
func (g *generator) keep(kind, name string, spec object) []step {
	switch {
	case g.now.find(kind, name) == nil:
		return []step{apply(kind, name, withoutNulls(object{"spec": spec}))}
	case g.oneIn(3):
		return []step{{verb: "delete", kind: kind, name: name, args: object{}}}
	default:
		return []step{{verb: "patch", kind: kind, name: name, args: object{"merge": object{"spec": spec}}}}
	}
}

func withoutNulls(o object) object {
	for key, value := range o {
		if part, ok := value.(object); ok {
			withoutNulls(part)
		} else if value == nil {
			delete(o, key)
		}
	}
	return o
}

// budget makes no second one: the real controller tells any one of them about a pod.
func (g *generator) budget(w *workload) []step {
	spec := parse("{minAvailable: null, maxUnavailable: null, selector: {matchLabels: %s}}", g.selector(w))
	spec[oneOf(g, "minAvailable", "maxUnavailable")] = oneOf[any](g, 0, 1, 2, "50%", "100%")
	return g.keep("PodDisruptionBudget", "budget", spec)
}

func (g *generator) service(w *workload) []step {
	spec := parse("{selector: %s, publishNotReadyAddresses: %v, ports: [{name: web, port: 80, targetPort: %s}]}",
		g.selector(w), g.oneIn(4), oneOf(g, "8080", "http", "absent"))
	if !g.has("Service") && g.oneIn(2) {
		spec["clusterIP"] = corev1.ClusterIPNone
	}
	return g.keep("Service", "service", spec)
}

// quota is not for pods that are made side by side and can be told apart, since any of them may get the last place.
func (g *generator) quota(w *workload) []step {
	if len(g.workloads) > 1 || w.racesForRoom() {
		return nil
	}
	hard := object{"pods": nil, "requests.cpu": nil, "count/replicasets.apps": nil, "count/jobs.batch": nil, "persistentvolumeclaims": nil}
	n := g.IntN(4)
	switch limit := oneOf(g, "pods", "pods", "requests.cpu", "other"); {
	case limit == "requests.cpu":
		hard[limit] = fmt.Sprint(10*n, "m")
	case limit == "other" && w.kind == "Deployment":
		hard["count/replicasets.apps"] = n
	case limit == "other" && w.kind == "CronJob":
		hard["count/jobs.batch"] = n
	case limit == "other" && w.claims:
		hard["persistentvolumeclaims"] = n
	default:
		hard["pods"] = n
	}
	return g.keep("ResourceQuota", "quota", object{"hard": hard})
}

// alike reports whether it makes no difference which of a workload's pods its controller picks, where age or chance decides.
func (g *generator) alike(owner metav1.Object) bool {
	forms := map[string]string{}
	for _, e := range g.now {
		pod, ok := e.stored.(*corev1.Pod)
		if !ok || pod.Labels["app"] != owner.GetName() || pod.DeletionTimestamp != nil || metav1.GetControllerOf(pod) == nil {
			continue
		}
		rank := string(metav1.GetControllerOf(pod).UID)
		if kindOf(owner) != "DaemonSet" {
			rank += encode(e.fields["status"])
		}
		if kindOf(owner) != "DaemonSet" && kindOf(owner) != "Job" {
			rank += pod.Annotations[corev1.PodDeletionCost]
		}
		if form, seen := forms[rank]; seen && form != e.text {
			return false
		}
		forms[rank] = e.text
	}
	return true
}
