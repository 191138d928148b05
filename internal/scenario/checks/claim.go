package checks

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/sim/trace"
)

// A claim is what a subject's status says of how it is doing.
type claim struct {
	phase      string
	conditions []trace.Condition // by type, without messages
	// flags are the fields at the top of the status that are true. If it has no phase and no conditions, so are those that count.
	flags []string
	// text has all of that. Claims are equal if their texts are.
	text string
}

// Kubernetes' API conventions leave the words to each project. These are the customary ones.
var (
	readyWord   = regexp.MustCompile(`(?i)^(ready|available|healthy|online)(Replicas)?(=|$)`)
	runningWord = regexp.MustCompile(`(?i)^(running|active)(=|$)`)
	successWord = regexp.MustCompile(`(?i)^(succeeded|success|successful|complete|completed)(=|$)`)
	failureWord = regexp.MustCompile(`(?i)fail|error|degraded|unavailable|unschedulable|unhealthy|stalled`)
	timeoutWord = regexp.MustCompile(`(?i)timed?-?out|deadline|expired`)
)

func claimOf(target *model.Target, subject *trace.Object) claim {
	status, _ := subject.Fields()["status"].(map[string]any)
	state, _ := status["state"].(string)
	word, _ := status["status"].(string)
	c := claim{phase: cmp.Or(model.PhaseOf(target, subject), state, word), conditions: subject.Conditions()}
	slices.SortFunc(c.conditions, func(a, b trace.Condition) int { return strings.Compare(a.Type, b.Type) })
	for _, name := range slices.Sorted(maps.Keys(status)) {
		count, counts := status[name].(int64)
		counts = counts && count > 0 && c.phase == "" && len(c.conditions) == 0 && !bookkeeping.MatchString(name)
		if flag, _ := status[name].(bool); flag || counts {
			c.flags = append(c.flags, fmt.Sprint(name, "=", status[name]))
		}
	}
	parts := []string{c.phase}
	for i, condition := range c.conditions {
		c.conditions[i].Message = ""
		parts = append(parts, condition.Type+"="+withReason(condition.Status, condition.Reason))
	}
	c.text = strings.TrimPrefix(strings.Join(append(parts, c.flags...), ", "), ", ")
	return c
}

func withReason(status, reason string) string {
	if reason == "" {
		return status
	}
	return status + " (" + reason + ")"
}

// says reports whether the phase, a flag or a condition that holds is named by some word.
func (c claim) says(word *regexp.Regexp) bool {
	return word.MatchString(c.phase) || slices.ContainsFunc(c.flags, word.MatchString) ||
		slices.ContainsFunc(c.conditions, func(one trace.Condition) bool { return holds(one) && word.MatchString(one.Type) })
}

func holds(condition trace.Condition) bool { return condition.Status == "True" }

// brief is the phase and the conditions that hold, or else all of it.
func (c claim) brief() string {
	parts := []string{c.phase}
	for _, condition := range c.conditions {
		if holds(condition) {
			parts = append(parts, condition.Type)
		}
	}
	return cmp.Or(strings.TrimPrefix(strings.Join(parts, ", "), ", "), c.text, "nothing")
}

// timedOut reports whether a subject's status speaks of a time limit that has passed.
func timedOut(subject *trace.Object, c claim) bool {
	status, _ := subject.Fields()["status"].(map[string]any)
	reason, _ := status["reason"].(string)
	return c.says(timeoutWord) || timeoutWord.MatchString(reason) ||
		slices.ContainsFunc(c.conditions, func(condition trace.Condition) bool { return timeoutWord.MatchString(condition.Reason) })
}
