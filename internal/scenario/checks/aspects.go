package checks

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/sim/trace"
)

// A sort of aspect. The earlier tell more.
type sort int

const (
	existence sort = iota
	phase
	condition
	// created counts what has been made on the way, whether or not it is still there.
	created
	count
	// field is at the top of the subject's status or spec, or of something that it owns.
	field
	// detail is deeper in the status. It may depend on the moment at which the controller looked.
	detail
)

// An aspect is one thing that can be said of a subject.
type aspect struct {
	sort sort
	what string
}

// A value has a remark for people, which is not compared. The zero value stands for none, for 0 and for false.
type value struct{ text, remark string }

const conditionPrefix = "the condition "

type aspects map[aspect]value

var (
	runningPods = aspect{count, "the number of running pods"}
	podsStarted = aspect{created, "the number of pods started"}
)

// bookkeeping names fields that count or date a controller's own efforts, which a fault rightly changes.
var bookkeeping = regexp.MustCompile(`(?i)generation|revision|version$|retr(y|ie)|attempt|reconcil|error|message|` +
	`^last|time|duration|heartbeat|sync(s|Count)|(?-i:At|_at)$`)

// historyKinds are kept by the control plane, one for each state that it happened to see.
var historyKinds = []string{"ReplicaSet", "ControllerRevision", "Endpoints", "EndpointSlice"}

func (h *history) aspectsOf(l *life, owned []*trace.Object, m mask) aspects {
	a := aspects{{existence, "the subject"}: {text: "gone"}}
	if l.exists {
		a[aspect{existence, "the subject"}] = value{text: "there"}
	}
	// Where a user's deletion cut its life short is a matter of chance.
	if !l.deletedByUser {
		c := l.last().claim
		a.set(aspect{phase, "the phase"}, m.apply(c.phase))
		for _, one := range c.conditions {
			a[aspect{condition, conditionPrefix + one.Type}] = value{one.Status, one.Reason}
		}
		if l.object.GroupKind().Kind != secrets.Kind {
			a.addStatus(l.object, m)
			a.addTop("spec", l.object.Fields()["spec"], m)
		}
	}
	if l.exists {
		a.set(aspect{field, "the finalizers"}, strings.Join(slices.Sorted(slices.Values(l.object.Meta().Finalizers)), " "))
	}
	for _, o := range owned {
		if !o.IsChatter() && !slices.Contains(historyKinds, o.GroupKind().Kind) {
			h.addOwned(a, o, m)
		}
	}
	return a
}

func (h *history) addOwned(a aspects, o *trace.Object, m mask) {
	kind, pod := o.GroupKind().Kind, o.Pod()
	// No controller can help making something for a subject that has just gone. Only a pod that starts does harm by it.
	if pod == nil && !slices.Contains(h.belated, o.Meta().UID) {
		a.add(aspect{created, "the number of " + kind + " objects created"})
	} else if h.startedPods[o.Meta().UID] {
		a.add(podsStarted)
	}
	switch _, exists := h.world.Last(o.Meta().UID); {
	case !exists:
	case pod == nil:
		a.add(aspect{count, "the number of " + kind + " objects"})
		if name := o.String(); m.apply(o.Meta().Name) == o.Meta().Name && kind != secrets.Kind {
			a.addTop(name+" spec", o.Fields()["spec"], m)
			a.addTop(name+" data", o.Fields()["data"], m)
			if kind == "PersistentVolumeClaim" { // It has a volume only if some pod was scheduled in time.
				delete(a, aspect{field, name + " spec.volumeName"})
			}
		}
	case podfacts.Ended(pod):
		a.add(aspect{detail, "the number of ended pods"})
	default:
		a.add(runningPods)
		for _, c := range pod.Spec.Containers {
			a.add(aspect{field, "the number of containers of " + c.Image})
		}
	}
}

func (a aspects) set(at aspect, text string) {
	if text != "" && text != "0" && text != "false" && text != masked {
		a[at] = value{text: text}
	}
}

func (a aspects) number(at aspect) int {
	n, _ := strconv.Atoi(a[at].text) // none is zero
	return n
}

func (a aspects) add(at aspect) { a.set(at, strconv.Itoa(a.number(at)+1)) }

// addTop adds the plain values of a mapping.
func (a aspects) addTop(path string, part any, m mask) {
	fields, _ := part.(map[string]any)
	for name, v := range fields {
		switch v.(type) {
		case string, bool, int64:
			if !bookkeeping.MatchString(name) {
				a.set(aspect{field, path + "." + name}, m.apply(fmt.Sprint(v)))
			}
		}
	}
}

// addStatus leaves out sentences. The items of a list are counted by value, since their order means nothing.
func (a aspects) addStatus(subject *trace.Object, m mask) {
	var walk func(path string, v any, depth int)
	walk = func(path string, v any, depth int) {
		switch v := v.(type) {
		case map[string]any:
			if kind, _ := v["type"].(string); v["status"] != nil && kind != "" {
				path += "[" + kind + "]"
			}
			for name, part := range v {
				if !bookkeeping.MatchString(name) && name != "reason" && (depth > 0 || name != "conditions") {
					walk(path+"."+m.apply(name), part, depth+1)
				}
			}
		case []any:
			for _, item := range v {
				walk(path, item, depth+1)
			}
		case string, bool, int64:
			if text := m.apply(fmt.Sprint(v)); depth == 1 && !strings.Contains(text, " ") {
				a.set(aspect{field, path}, text)
			} else if !strings.ContainsAny(text, " "+masked) {
				a.add(aspect{detail, "the number of " + path + " that are " + text})
			}
		}
	}
	walk("status", subject.Fields()["status"], 0)
}

// agree takes a missing condition to say no more than one that does not hold.
func agree(at aspect, a, b value) bool {
	return a.text == b.text || at.sort == condition && (a.text == "" || b.text == "") && a.text != "True" && b.text != "True"
}

// differing returns the aspects in which two sets disagree, the most telling first.
func differing(a, b aspects) []aspect {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.SortFunc(all, func(x, y aspect) int { return cmp.Or(cmp.Compare(x.sort, y.sort), strings.Compare(x.what, y.what)) })
	return slices.DeleteFunc(slices.Compact(all), func(at aspect) bool { return agree(at, a[at], b[at]) })
}

func (a aspects) show(at aspect) string {
	const longest = 60
	text := a[at].text
	switch {
	case text == "" && strings.HasPrefix(at.what, "the number"):
		return "0"
	case text == "":
		return "unset"
	case at.sort == field && (len(text) > longest || strings.ContainsAny(text, " \n;")):
		return fmt.Sprintf("%.*q", longest, text)
	}
	return withReason(text, a[at].remark)
}
