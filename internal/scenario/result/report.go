package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/sim/trace"
)

// How much of each part a report shows.
const (
	shownChanges   = 12
	shownLogLines  = 8
	shownWidth     = 200
	summaryWidth   = 400
	paragraphWidth = 2000
)

var verdictWords = map[Verdict]string{Passed: "ok", Failed: "FAIL", Skipped: "skip", Errored: "ERROR"}

// String returns the verdict in one line.
func (r *Result) String() string {
	if r.Failure == nil {
		return r.headline()
	}
	return r.headline() + ": " + timeline.Line(r.Failure.Summary, summaryWidth)
}

func (r *Result) headline() string {
	name := timeline.Line(r.Scenario.Name, shownWidth)
	if r.Scenario.Target != nil && r.Scenario.Target.Name != "" {
		name = r.Scenario.Target.Name + "/" + name
	}
	line := fmt.Sprintf("%-5s %s", verdictWords[r.Verdict], name)
	switch {
	case r.Expected != nil && r.Elapsed == 0:
		return line + " (" + strings.TrimPrefix(r.stillBreaks(), "; ") + ")"
	case r.Verdict == Skipped || r.Elapsed == 0:
		return line
	case r.VirtualClock:
		notes := r.stillBreaks() + r.firstRefusal()
		return fmt.Sprintf("%s (%s simulated in %s%s)", line, timeline.Clock(r.Simulated), timeline.Clock(r.Elapsed), notes)
	}
	line += " (" + timeline.Clock(r.Elapsed) + r.stillBreaks()
	if r.Watched > 0 {
		line += "; watched " + timeline.Clock(r.Watched) + " after the last step"
	}
	if r.recorded(trace.Gap) {
		line += "; a watch broke, so some versions were not judged"
	}
	return line + r.firstRefusal() + ")"
}

func (r *Result) stillBreaks() string {
	if r.Expected == nil {
		return ""
	}
	return "; still breaks " + timeline.Line(r.Scenario.ExpectFailure, shownWidth) + ", as expected"
}

// firstRefusal is shown of a pass too, which may have come about only because the controller got nowhere.
func (r *Result) firstRefusal() string {
	if r.Trace == nil {
		return ""
	}
	for _, entry := range r.Trace.Entries {
		if entry.Type == trace.Refused {
			return "; " + timeline.Line(entry.Refusal, shownWidth)
		}
	}
	return ""
}

func (r *Result) recorded(kind trace.Type) bool {
	return slices.ContainsFunc(r.Trace.Entries, func(e trace.Entry) bool { return e.Type == kind })
}

// Report explains the result: one line, and one for each of Unserved, unless the scenario failed or could not
// run. Then it gives the place, what was expected and seen or the guarantee that
// broke, a timeline of the object at fault, beside its twin's if it has one, and the
// controller's last log lines. It ends with replay, the command that runs the
// scenario again, unless that is empty.
func (r *Result) Report(replay string) string {
	if r.Failure == nil || r.Verdict == Skipped {
		return r.String() + "\n" + r.unservedLines("      ")
	}
	var page reportPage
	page.WriteString(r.headline() + "\n")
	r.writePlace(&page)
	page.section("", r.comparisons())
	r.writeViolation(&page)
	focus, twin := FocusOf(r, r.untilFailure()), r.Failure.Twin
	if twin != nil {
		twin.writeDifferences(&page)
	}
	var moments [][]string
	if pairs := SideBySide(r); len(pairs) > 0 {
		twin.writePairs(&page, pairs)
	} else {
		moments = r.timelineRows(focus)
		page.section(r.timelineTitle(focus), moments)
	}
	r.writeRefusals(&page, moments)
	if len(r.Unserved) > 0 {
		page.WriteString("\n" + r.unservedLines("  "))
	}
	page.section("Controller log:", r.logTail(focus))
	if replay != "" {
		page.WriteString("\n  Replay:\n    " + replay + "\n")
	}
	return page.String()
}

func (r *Result) unservedLines(margin string) (text string) {
	for _, note := range r.Unserved {
		text += margin + "note: " + timeline.Line(note.String(), summaryWidth) + "\n"
	}
	return text
}

// writeRefusals adds those that the timeline has left out or cut short. They may hold an entry to paste.
func (r *Result) writeRefusals(page *reportPage, moments [][]string) {
	var texts []string
	for _, entry := range r.untilFailure() {
		shown := func(row []string) bool { return slices.Contains(row, entry.Refusal) }
		if entry.Type == trace.Refused && len(texts) < shownChanges && !slices.ContainsFunc(moments, shown) {
			texts = append(texts, timeline.Line(entry.Refusal, paragraphWidth))
		}
	}
	if len(texts) > 0 {
		page.WriteString("\n  Refused:\n")
		page.paragraph("    ", strings.Join(texts, "\n"))
	}
}

type reportPage struct{ strings.Builder }

func (p *reportPage) paragraph(margin, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.WriteString(strings.TrimRight(margin+timeline.Line(line, paragraphWidth), " ") + "\n")
	}
}

// section writes rows in aligned columns, under a title. It writes nothing if there are no rows.
func (p *reportPage) section(title string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.WriteString("\n")
	p.paragraph("  ", title)
	table := tabwriter.NewWriter(p, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = timeline.Line(row[i], shownWidth)
		}
		_, _ = fmt.Fprintln(table, "    "+strings.TrimRight(strings.Join(row, "\t"), "\t")) // a strings.Builder cannot fail
	}
	_ = table.Flush()
}

func (r *Result) writePlace(page *reportPage) {
	f := r.Failure
	var place []string
	if pos := f.Pos.String(); pos != "" {
		place = append(place, pos)
	}
	if f.StepText != "" {
		place = append(place, fmt.Sprintf("step %d", f.Step), f.StepText)
	} else if len(place) > 0 && r.recorded(trace.Settling) {
		place = append(place, "after the last step")
	}
	page.paragraph("  ", strings.Join(place, ": "))
	if f.Violation == nil {
		page.paragraph("  ", f.Summary)
	}
}

func (r *Result) comparisons() [][]string {
	if len(r.Failure.Comparisons) == 0 {
		return nil
	}
	rows := [][]string{{"", "expected", "seen"}}
	if r.Failure.Object != nil {
		rows[0][0] = "  " + r.Failure.Object.String()
	}
	for _, c := range r.Failure.Comparisons {
		mark := "✗ "
		if c.Holds {
			mark = "✓ "
		}
		rows = append(rows, []string{mark + c.What, cmp.Or(c.Expected, `""`), cmp.Or(c.Seen, "(none)")})
	}
	return rows
}

func (r *Result) writeViolation(page *reportPage) {
	v := r.Failure.Violation
	if v == nil {
		return
	}
	page.paragraph("  ", fmt.Sprintf("The guarantee %q is broken. %s", v.Invariant, v.Guarantee))
	if v.Subject != nil {
		page.paragraph("  ", v.Subject.String()+": "+v.Detail)
	} else {
		page.paragraph("  ", v.Detail)
	}
	if v.Entry.Defect != nil && v.Entry.Defect.Evidence != "" {
		page.WriteString("\n")
		page.paragraph("    ", v.Entry.Defect.Evidence)
	}
	if v.Entry.Object != nil {
		did := map[trace.Type]string{trace.Added: "created", trace.Modified: "changed", trace.Deleted: "deleted"}[v.Entry.Type]
		who := cmp.Or(v.Entry.Actor, "someone")
		title := fmt.Sprintf("It broke at %s, when %s %s %s", timeline.Clock(v.Entry.At), who, did, v.Entry.Object)
		if rows := changeRows(v.Entry.Change); len(rows) > 0 {
			page.section(title+":", rows)
		} else {
			page.WriteString("\n  " + title + ".\n")
		}
	}
}

func changeRows(change trace.Change) [][]string {
	if change.Previous == nil {
		return nil
	}
	var rows [][]string
	changes := timeline.Changes(change)
	for _, d := range changes[:min(len(changes), shownChanges)] {
		rows = append(rows, []string{d.Path, cmp.Or(d.Before, "(none)") + " → " + cmp.Or(d.After, "(none)")})
	}
	if more := len(changes) - shownChanges; more > 0 {
		rows = append(rows, []string{fmt.Sprintf("and %d more", more)})
	}
	return rows
}

func (r *Result) logTail(focus *timeline.Focus) [][]string {
	v := r.Failure.Violation
	logs := slices.DeleteFunc(slices.Clone(r.Logs), func(line runspec.LogLine) bool {
		return v != nil && v.Entry.Object != nil && line.At > v.Entry.At || focus.NamesOnlyOthers(line.Text)
	})
	var rows [][]string
	for _, line := range logs[max(0, len(logs)-shownLogLines):] {
		rows = append(rows, []string{timeline.Clock(line.At), line.Text})
	}
	return rows
}
