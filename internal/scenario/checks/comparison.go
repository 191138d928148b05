package checks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/model"
)

// A comparison sets a subject beside its counterpart in a twin. Further twins can show that a difference means nothing.
type comparison struct {
	here, there *subject
	twin        *twin
	differences []aspect
}

// compare keeps the differences that counts picks. It returns nil if there are none.
func compare(here, there *subject, t *twin, counts func(aspect) bool) *comparison {
	c := &comparison{here: here, there: there, twin: t}
	isFair := func(at aspect) bool { return !counts(at) || c.allows(there, at) }
	c.differences = slices.DeleteFunc(differing(here.aspects, there.aspects), isFair)
	if len(c.differences) == 0 {
		return nil
	}
	return c
}

// allows reports whether another run of the subject accounts for how this one ends in some aspect.
func (c *comparison) allows(other *subject, at aspect) bool {
	switch {
	case c.here.hasChildWith(at) != c.there.hasChildWith(at): // Its name may be random. If it is missing, the counts say so.
		return true
	case at == podsStarted && c.here.aspects.number(at) <= other.podsMade: // It may have been too late to stop one.
		return true
	case at.sort == created: // A controller that was late may have had less to do.
		return c.here.aspects.number(at) <= other.aspects.number(at)
	case at.sort > created && !agree(at, c.there.aspects[at], other.aspects[at]): // It varies, and so may take any value.
		return true
	}
	return agree(at, c.here.aspects[at], other.aspects[at])
}

// narrow plays further twins for as long as a difference is left, and reports whether one is.
func (j *judging) narrow(c *comparison, twins []*model.Scenario) (bool, error) {
	for _, s := range twins {
		if len(c.differences) == 0 {
			break
		}
		t, err := j.play(s)
		if errors.As(err, new(inconclusive)) { // Its steps do not fit such a run.
			continue
		} else if err != nil {
			return false, err
		}
		if other := t.counterpart(c.there); other != nil {
			c.differences = slices.DeleteFunc(c.differences, func(at aspect) bool { return c.allows(other, at) })
		}
	}
	return len(c.differences) > 0, nil
}

// breach words the most telling differences. label says what sets the twin apart.
func (c *comparison) breach(label string) *breach {
	const shown = 3
	var clauses []string
	for _, at := range c.differences[:min(shown, len(c.differences))] {
		clauses = append(clauses, fmt.Sprintf("%s ends as %s, not %s", at.what, c.here.aspects.show(at), c.there.aspects.show(at)))
	}
	// A phase says less about the cause than the reason for it does.
	explains := func(at aspect) bool {
		v := c.here.aspects[at]
		return v.remark != "" && (v.text != "True" || failureWord.MatchString(at.what))
	}
	if i := slices.IndexFunc(c.differences, explains); i > 0 {
		clauses[0] += ", for the reason " + c.here.aspects[c.differences[i]].remark
	}
	detail := strings.Join(clauses, "; ") + "; the latter is " + label
	return &breach{subject: c.here.life, detail: detail, twin: c.twin.beside(label, c.here, c.there, c.differences)}
}
