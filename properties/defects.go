package properties

import (
	"slices"

	"github.com/podsim/podsim/sim/trace"
)

var defectGuarantees = map[trace.DefectKind]Invariant{
	trace.Panic:   {Name: NoPanic, Guarantee: "The controller does not panic."},
	trace.HotLoop: {Name: NoHotLoop, Guarantee: "The controller does not work on one thing without pause."},
	trace.Hang:    {Name: NoHang, Guarantee: "The controller does not hang or spin."},
	trace.Leak:    {Name: NoLeak, Guarantee: "The controller's goroutines end when its context does."},
	trace.Exit:    {Name: KeepsRunning, Guarantee: "The controller runs until it is told to stop."},
}

func (j *Judge) judgeDefect(entry *trace.Entry) []*Violation {
	broken, known := defectGuarantees[entry.Defect.Kind]
	if !known {
		broken = Invariant{Name: string(entry.Defect.Kind), Guarantee: "The controller behaves."}
	}
	if slices.Contains(j.rules.Waive, broken.Name) {
		return nil
	}
	return []*Violation{{
		Invariant: broken.Name, Guarantee: broken.Guarantee, Detail: entry.Defect.Summary,
		Entry: *entry, Index: j.index,
	}}
}
