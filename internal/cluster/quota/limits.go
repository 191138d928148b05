package quota

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"

	"github.com/podsim/podsim/internal/podresources"
)

// DefaultResources gives a pod's containers the figures that they lack and a LimitRange has, and says so in an annotation.
func DefaultResources(pod *corev1.Pod, limits *corev1.LimitRange) {
	defaults := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, item := range limits.Spec.Limits {
		if item.Type == corev1.LimitTypeContainer {
			maps.Copy(defaults.Requests, item.DefaultRequest)
			maps.Copy(defaults.Limits, item.Default)
		}
	}
	var notes []string
	fill := func(list *corev1.ResourceList, from corev1.ResourceList, what string) {
		var filled []string
		for _, name := range slices.Sorted(maps.Keys(from)) {
			if _, stated := (*list)[name]; !stated {
				if *list == nil {
					*list = corev1.ResourceList{}
				}
				(*list)[name], filled = from[name].DeepCopy(), append(filled, string(name))
			}
		}
		if len(filled) > 0 {
			notes = append(notes, strings.Join(filled, ", ")+" "+what)
		}
	}
	fillAll := func(containers []corev1.Container, noun string) {
		for i := range containers {
			c := &containers[i]
			fill(&c.Resources.Requests, defaults.Requests, "request for "+noun+" "+c.Name)
			fill(&c.Resources.Limits, defaults.Limits, "limit for "+noun+" "+c.Name)
		}
	}
	fillAll(pod.Spec.Containers, "container")
	fillAll(pod.Spec.InitContainers, "init container")
	if len(notes) > 0 {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "kubernetes.io/limit-ranger", "LimitRanger plugin set: "+strings.Join(notes, "; "))
	}
}

// CheckLimits says how a pod or a claim lies outside a LimitRange.
func CheckLimits(obj metav1.Object, limits *corev1.LimitRange) error {
	var errs []error
	for _, item := range limits.Spec.Limits {
		for _, stated := range statedFor(item.Type, obj) {
			each := func(list corev1.ResourceList, check func(bound) string) {
				for _, name := range slices.Sorted(maps.Keys(list)) {
					if breach := check(bound{item.Type, name, new(list[name]), stated}); breach != "" {
						errs = append(errs, errors.New(breach))
					}
				}
			}
			each(item.Min, bound.minimum)
			each(item.Max, bound.maximum)
			if item.Type != corev1.LimitTypePersistentVolumeClaim {
				each(item.MaxLimitRequestRatio, bound.ratio)
			}
		}
	}
	if len(errs) == 0 {
		return nil
	}
	return utilerrors.NewAggregate(errs)
}

// statedFor returns the figures of each thing in the object that a type of limit is about.
func statedFor(kind corev1.LimitType, obj metav1.Object) (all []corev1.ResourceRequirements) {
	switch o := obj.(type) {
	case *corev1.PersistentVolumeClaim:
		if kind == corev1.LimitTypePersistentVolumeClaim {
			all = append(all, corev1.ResourceRequirements{Requests: o.Spec.Resources.Requests})
		}
	case *corev1.Pod:
		if kind == corev1.LimitTypePod {
			bare := *o
			bare.Spec.Overhead = nil
			all = append(all, corev1.ResourceRequirements{Requests: podresources.Requests(&bare), Limits: podresources.Limits(&bare)})
		}
		if kind == corev1.LimitTypeContainer {
			for _, c := range slices.Concat(o.Spec.Containers, o.Spec.InitContainers) {
				all = append(all, c.Resources)
			}
		}
	}
	return all
}

// A bound is one figure of a LimitRange, held against what something states. Its methods return "" or the breach.
type bound struct {
	kind   corev1.LimitType
	name   corev1.ResourceName
	value  *resource.Quantity
	stated corev1.ResourceRequirements
}

func (b bound) figure(noun string) (resource.Quantity, bool) {
	list := b.stated.Requests
	if noun == "limit" {
		list = b.stated.Limits
	}
	amount, stated := list[b.name]
	return amount, stated
}

func (b bound) minimum() string { return b.breach("minimum", -1, "request", "limit") }

func (b bound) maximum() string {
	if b.kind == corev1.LimitTypePersistentVolumeClaim {
		return b.breach("maximum", 1, "request", "limit")
	}
	return b.breach("maximum", 1, "limit", "request")
}

// breach finds a figure on the wrong side of the bound. The first of the two must be stated.
func (b bound) breach(word string, wrongSide int, required, optional string) string {
	rule := fmt.Sprintf("%s %s usage per %s is %s", word, b.name, b.kind, b.value)
	if _, stated := b.figure(required); !stated {
		return rule + ".  No " + required + " is specified"
	}
	for _, noun := range []string{required, optional} {
		if amount, stated := b.figure(noun); stated && amount.Cmp(*b.value) == wrongSide {
			return fmt.Sprintf("%s, but %s is %s", rule, noun, &amount)
		}
	}
	return ""
}

func (b bound) ratio() string {
	rule := fmt.Sprintf("%s max limit to request ratio per %s is %s, but ", b.name, b.kind, b.value)
	for _, noun := range []string{"request", "limit"} {
		if amount, _ := b.figure(noun); amount.IsZero() {
			return rule + fmt.Sprintf("no %s is specified or %[1]s is 0", noun)
		}
	}
	request, limit := b.stated.Requests[b.name], b.stated.Limits[b.name]
	if ratio := float64(limit.MilliValue()) / float64(request.MilliValue()); ratio*1000 > float64(b.value.MilliValue()) {
		return rule + fmt.Sprintf("provided ratio is %f", ratio)
	}
	return ""
}
