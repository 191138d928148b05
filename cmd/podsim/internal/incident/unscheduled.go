package incident

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/scenarios"
)

const (
	// absent is a label that no node and no pod has, and neighbour that of a pod which is in the way.
	absent    = "example.com/absent"
	neighbour = "example.com/neighbour"
)

var (
	// schedulerWordings brings what schedulers have said over the releases to one form, without the names that it quotes.
	schedulerWordings = []struct {
		pattern *regexp.Regexp
		with    string
	}{
		{regexp.MustCompile(`(?s)\s*(no new claims to deallocate|preemption:).*`), ""},
		{regexp.MustCompile(`^\d+/\d+ nodes are available: |\.+ not found$|\.*\s*$`), ""},
		{regexp.MustCompile(`had (untolerated )?taints?(\(s\))?( \{[^}]*\})?(,? that the pod didn't tolerate)?`),
			"had untolerated taint(s)"},
		{regexp.MustCompile(`didn't match (node selector|Pod's node affinity(/selector)?)`), "didn't match Pod's node affinity/selector"},
		{regexp.MustCompile(`had volume node affinity conflict`), "didn't match PersistentVolume's node affinity"},
		{regexp.MustCompile(`(^|, )\d+ `), "$1"},
	}
	insufficient = regexp.MustCompile(`^Insufficient (cpu|memory|ephemeral-storage|hugepages-\d+[MG]i|[a-z0-9.-]+/[\w.-]+)$`)
	namedClaim   = regexp.MustCompile(`^persistentvolumeclaim "([a-z0-9.-]+)" (not found|is being deleted)$`)
)

// schedulersReasons are those in a scheduler's message, sorted, without how many nodes had each.
func schedulersReasons(message string) []string {
	for _, wording := range schedulerWordings {
		message = wording.pattern.ReplaceAllString(message, wording.with)
	}
	return slices.Compact(slices.Sorted(strings.SplitSeq(message, ", ")))
}

func (p *planner) leaveUnscheduled() {
	spec, scheduled := &p.pod.Spec, podfacts.Condition(p.incident, corev1.PodScheduled)
	switch reasons := schedulersReasons(scheduled.Message); {
	case len(spec.SchedulingGates) > 0:
	case scheduled.Status != corev1.ConditionFalse:
		spec.SchedulerName = "absent-scheduler"
	case len(spec.Containers) > 0 && (p.requestTooMuch(reasons) || p.keepOffItsNode(reasons)):
	default:
		spec.NodeSelector = map[string]string{"example.com/node": "absent"}
	}
	if p.incident.DeletionTimestamp != nil && scheduled.Status == corev1.ConditionFalse {
		p.then(expectCondition(corev1.PodScheduled, metav1.ConditionFalse))
	}
	p.deleteIfItWas()
}

// requestTooMuch asks for more than a simulated node has of each resource that was short, and reports whether any was.
func (p *planner) requestTooMuch(reasons []string) bool {
	asked := corev1.ResourceList{}
	for _, reason := range reasons {
		found := insufficient.FindStringSubmatch(reason)
		if found == nil {
			continue
		}
		switch name := corev1.ResourceName(found[1]); {
		case name == corev1.ResourceCPU:
			asked[name] = resource.MustParse("100")
		case strings.Contains(found[1], "/"):
			asked[name] = resource.MustParse("1")
		default:
			asked[name] = resource.MustParse("1Ti")
		}
		if _, has := asked[corev1.ResourceCPU]; !has && strings.HasPrefix(found[1], corev1.ResourceHugePagesPrefix) {
			asked[corev1.ResourceCPU] = resource.MustParse("1") // Huge pages cannot be asked for alone.
		}
	}
	if len(asked) > 0 {
		p.pod.Spec.Containers[0].Resources = corev1.ResourceRequirements{Requests: asked, Limits: asked}
	}
	return len(asked) > 0
}

// obstacles are the other reasons. A node gives only the first that it fails, so those that the scheduler looks at last, and
// which therefore hold of the nodes that came nearest, come first.
var obstacles = []struct {
	words string
	raise func(p *planner, reason string)
}{
	{"persistentvolumeclaim \"", (*planner).withholdClaim},
	{"unbound immediate", func(p *planner, _ string) { p.mountNewClaim("unbound", "", nil) }},
	{"existing pods anti-affinity", func(p *planner, _ string) {
		p.label(neighbour)
		p.addNeighbour(corev1.PodSpec{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: onNodeWith(neighbour),
		}}})
	}},
	{"pod anti-affinity", func(p *planner, _ string) {
		p.addNeighbour(corev1.PodSpec{})
		p.pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: onNodeWith(neighbour),
		}}
	}},
	{"pod affinity", func(p *planner, _ string) {
		p.pod.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: onNodeWith(absent),
		}}
	}},
	{"topology spread", (*planner).spreadInVain},
	{"PersistentVolume's node affinity", (*planner).claimElsewhere},
	{"available persistent volumes", func(p *planner, _ string) {
		p.mountNewClaim("local", "local", nil, scenarios.Fields{
			"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": scenarios.Fields{"name": "local"},
			"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer",
		})
	}},
	{"Too many pods", func(p *planner, _ string) {
		p.patchNode("status", scenarios.Fields{"status": scenarios.Fields{"allocatable": scenarios.Fields{"pods": "0"}}})
	}},
	{"free ports", func(p *planner, _ string) {
		const port = 8080
		ports := []corev1.ContainerPort{{ContainerPort: port, HostPort: port}}
		p.pod.Spec.Containers[0].Ports = ports
		p.addNeighbour(corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app", Ports: ports}}})
	}},
	{"node affinity/selector", nil},
	{"untolerated taint", func(p *planner, _ string) {
		taint := scenarios.Fields{"key": "example.com/reserved", "effect": string(corev1.TaintEffectNoSchedule)}
		p.patchNode("", scenarios.Fields{"spec": scenarios.Fields{"taints": []scenarios.Fields{taint}}})
	}},
	{"were unschedulable", func(p *planner, _ string) { p.before = append(p.before, nodeStep(scenarios.NodeCordon)) }},
}

// keepOffItsNode reports whether it has brought one of the reasons about.
func (p *planner) keepOffItsNode(reasons []string) bool {
	for _, obstacle := range obstacles {
		if i := slices.IndexFunc(reasons, func(reason string) bool { return strings.Contains(reason, obstacle.words) }); i >= 0 {
			if p.scheduled = obstacle.raise != nil; p.scheduled {
				obstacle.raise(p, reasons[i])
			}
			return p.scheduled
		}
	}
	return false
}

func (p *planner) label(key string) { metav1.SetMetaDataLabel(&p.pod.ObjectMeta, key, "true") }

func labelled(key string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{key: "true"}}
}

func onNodeWith(label string) []corev1.PodAffinityTerm {
	return []corev1.PodAffinityTerm{{TopologyKey: corev1.LabelHostname, LabelSelector: labelled(label)}}
}

func (p *planner) addNeighbour(spec corev1.PodSpec) {
	if spec.Containers == nil {
		spec.Containers = []corev1.Container{{Name: "app", Image: "app"}}
	}
	p.neighbour = &corev1.Pod{TypeMeta: p.pod.TypeMeta, ObjectMeta: metav1.ObjectMeta{Labels: labelled(neighbour).MatchLabels}, Spec: spec}
}

func (p *planner) patchNode(subresource string, patch scenarios.Fields) {
	p.before = append(p.before, scenarios.Step{Patch: &scenarios.Patch{
		Object: &scenarios.Selector{Kind: "Node", Name: soleNode}, Subresource: subresource, Merge: patch,
	}})
}

// spreadInVain spreads the pod over a label that its node lacks, or over more nodes than it may have.
func (p *planner) spreadInVain(reason string) {
	spread := corev1.TopologySpreadConstraint{
		MaxSkew: 1, TopologyKey: absent, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: labelled(neighbour),
	}
	if !strings.Contains(reason, "missing required label") {
		spread.TopologyKey, spread.MinDomains = corev1.LabelHostname, new(int32(2))
		p.label(neighbour)
		p.addNeighbour(corev1.PodSpec{})
	}
	p.pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{spread}
}
