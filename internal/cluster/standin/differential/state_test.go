package differential

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// state is what one namespace holds, as a watch has shown it.
type state struct {
	namespace string

	mu      sync.Mutex
	objects map[types.UID]metav1.Object
	// aliases replaces what the two sides name differently: UIDs, generated names and the hashes of templates.
	aliases map[string]string
	// nth numbers the objects of each kind by their creation, as a scenario's selectors do.
	nth    map[types.UID]int
	counts map[string]int
	cached snapshot // nil after a change
}

func newState(namespace string) *state {
	return &state{
		namespace: namespace, objects: map[types.UID]metav1.Object{}, aliases: map[string]string{namespace: placeholder},
		nth: map[types.UID]int{}, counts: map[string]int{},
	}
}

func kindOf(o metav1.Object) string { return reflect.TypeOf(o).Elem().Name() }

func (s *state) observe(o metav1.Object, gone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.nth[o.GetUID()] == 0 {
		s.counts[kindOf(o)]++
		s.nth[o.GetUID()] = s.counts[kindOf(o)]
		s.learnAliases(o)
	}
	if s.objects[o.GetUID()], s.cached = o, nil; gone {
		delete(s.objects, o.GetUID())
	}
}

func (s *state) learnAliases(o metav1.Object) {
	s.aliases[string(o.GetUID())] = "*"
	if pod, ok := o.(*corev1.Pod); o.GetGenerateName() != "" && (!ok || pod.Labels[appsv1.StatefulSetPodNameLabel] == "") {
		s.aliases[o.GetName()] = o.GetGenerateName() + "*"
	}
	var template corev1.PodTemplateSpec
	var hash string
	switch o := o.(type) {
	case *appsv1.ReplicaSet:
		hash, template = o.Labels[appsv1.DefaultDeploymentUniqueLabelKey], *o.Spec.Template.DeepCopy()
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	case *appsv1.ControllerRevision:
		var patch appsv1.DaemonSet
		must(0, json.Unmarshal(o.Data.Raw, &patch))
		hash, template = o.Name[strings.LastIndex(o.Name, "-")+1:], patch.Spec.Template
	}
	if hash != "" {
		s.aliases[hash] = fmt.Sprintf("*%.2x*", sha256.Sum256([]byte(encode(template))))
	}
}

// hasLost reports whether the container that ran in a pod has ended since.
func (s *state) hasLost(pod *corev1.Pod) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, exists := s.objects[pod.UID].(*corev1.Pod)
	return !exists || now.Status.Phase != corev1.PodRunning ||
		now.Status.ContainerStatuses[0].RestartCount > pod.Status.ContainerStatuses[0].RestartCount
}

// An entry is an object in the form in which it is compared.
type entry struct {
	kind, name string
	fields     object
	text       string // all of those

	stored metav1.Object
	nth    int
}

// A snapshot is in an order that is the same on both sides.
type snapshot []*entry

func (s *state) snapshot() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cached != nil {
		return s.cached
	}
	var pairs []string
	for _, from := range slices.SortedFunc(maps.Keys(s.aliases), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, from, s.aliases[from])
	}
	replacer := strings.NewReplacer(pairs...)
	// Twice, since a generated name may have a hash in it.
	alias := func(text string) string { return replacer.Replace(replacer.Replace(text)) }
	s.cached = snapshot{}
	for uid, o := range s.objects {
		e := &entry{kind: kindOf(o), name: alias(o.GetName()), fields: normalise(o, s.objects, alias), stored: o, nth: s.nth[uid]}
		e.text = e.kind + "/" + e.name + " " + encode(e.fields)
		s.cached = append(s.cached, e)
	}
	slices.SortFunc(s.cached, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.text, b.text), a.nth-b.nth) })
	return s.cached
}

func (a snapshot) equal(b snapshot) bool {
	return slices.EqualFunc(a, b, func(x, y *entry) bool { return x.text == y.text })
}

func (a snapshot) find(kind, name string) metav1.Object {
	if i := slices.IndexFunc(a, func(e *entry) bool { return e.kind == kind && e.name == name }); i >= 0 {
		return a[i].stored
	}
	return nil
}
