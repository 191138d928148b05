package verbs

import (
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// checkRequests checks what the verbs that act on the controller have in common.
func checkRequests(c Checker, at yamlfile.Path, after *runspec.Request) {
	c.Target(at)
	if after != nil {
		c.Resource(at.To("after"), after.Resource)
	}
}

var anyWrite = runspec.Request{Verb: runspec.Write}

// drawAfter holds a fault back until one of the controller's writes, one time in rarity.
func (k *Knowledge) drawAfter(d Dice, rarity int) *runspec.Request {
	if k.Brief || k.WritesNothing || !OneIn(d, rarity, "after a write") {
		return nil
	}
	return k.drawWrite(d)
}

func (k *Knowledge) drawWrite(d Dice) *runspec.Request {
	write := Choose(d, "write", append([]runspec.Request{anyWrite}, k.Writes...)...)
	// An object is mostly created once, so a later create may never come.
	if !k.Brief && (write.Verb != runspec.Create || OneIn(d, 4, "later create")) {
		write.Nth = Choose(d, "nth", 0, 0, 0, 2, 2, 3, 4, 6)
	}
	return &write
}

// controllerOutage is the longest that a soak keeps the controller stopped, or its cache behind.
const controllerOutage = 12 * time.Second
