package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/podsim/podsim/internal/scenario/timeline"
)

// The sizes of a comparison. Its lines are at most 160 characters long.
const (
	shownPairs      = 44
	shownLastPairs  = 14 // among those
	sideWidth       = 75
	differenceWidth = 50
	linesInCell     = 4
)

const thisRun = "this run"

// SideBySide aligns the timelines of a failed run and its twin. It returns nothing if there is no twin's trace.
func SideBySide(r *Result) []timeline.Pair {
	twin := r.Failure.Twin
	if twin == nil || twin.Trace == nil {
		return nil
	}
	entries := r.untilFailure()
	if last := len(entries) - 1; last >= 0 && entries[last].Defect != nil { // the check's own verdict
		entries = entries[:last]
	}
	here := timeline.Run{Entries: entries, Object: AtFault(r.Failure)}
	return r.subjects().Align(here, timeline.Run{Entries: twin.Trace.Entries, Object: cmp.Or(twin.Subject, here.Object)})
}

func (t *Twin) writeDifferences(page *reportPage) {
	if len(t.Differences) == 0 {
		return
	}
	rows := [][]string{{"", thisRun, t.Label}}
	for _, d := range t.Differences[:min(len(t.Differences), shownChanges)] {
		rows = append(rows, []string{d.What, cmp.Or(d.Here, "(none)"), cmp.Or(d.There, "(none)")})
	}
	if more := len(t.Differences) - shownChanges; more > 0 {
		rows = append(rows, []string{fmt.Sprintf("and %d more", more), "", ""})
	}
	page.wrappedSection("Differences:", rows, differenceWidth)
}

func (t *Twin) writePairs(page *reportPage, pairs []timeline.Pair) {
	if len(pairs) > shownPairs+1 {
		gap := timeline.Pair{Note: fmt.Sprintf("%d lines are left out", len(pairs)-shownPairs)}
		pairs = slices.Concat(pairs[:shownPairs-shownLastPairs], []timeline.Pair{gap}, pairs[len(pairs)-shownLastPairs:])
	}
	clockWidth := 0
	for _, p := range pairs {
		for _, m := range []*timeline.Moment{p.Here, p.There} {
			if m != nil {
				clockWidth = max(clockWidth, len(timeline.Clock(m.At)))
			}
		}
	}
	side := func(m *timeline.Moment) string {
		if m == nil {
			return ""
		}
		return fmt.Sprintf("%-*s  %s: %s", clockWidth, timeline.Clock(m.At), m.Who, m.What)
	}
	rows := [][]string{{thisRun, "", t.Label}}
	for _, p := range pairs {
		switch {
		case p.Note != "":
			rows = append(rows, []string{"... " + p.Note, "", ""})
		case p.Alike:
			rows = append(rows, []string{timeline.Line(side(p.Here), sideWidth), "", timeline.Line(side(p.There), sideWidth)})
		default:
			rows = append(rows, []string{side(p.Here), p.Sign(), side(p.There)})
		}
	}
	page.wrappedSection("Timelines (< only in this run, > only in the other, | unlike):", rows, sideWidth)
}

// wrappedSection is like section, but breaks a cell that is longer than width. What differs is often at its end.
func (p *reportPage) wrappedSection(title string, rows [][]string, width int) {
	var lines [][]string
	for _, row := range rows {
		first := len(lines)
		for column, cell := range row {
			for i, part := range wrap(cell, width) {
				if first+i == len(lines) {
					lines = append(lines, make([]string, len(row)))
				}
				lines[first+i][column] = part
			}
		}
	}
	widths := make([]int, len(rows[0]))
	for _, line := range lines {
		for column, cell := range line {
			widths[column] = max(widths[column], utf8.RuneCountInString(cell))
		}
	}
	p.WriteString("\n  " + title + "\n")
	for _, line := range lines {
		text := "  "
		for column, cell := range line {
			text += fmt.Sprintf("  %-*s", widths[column], cell)
		}
		p.WriteString(strings.TrimRight(text, " ") + "\n")
	}
}

func wrap(text string, width int) (lines []string) {
	const indent = "    "
	rest := []rune(timeline.Line(text, paragraphWidth))
	for len(rest) > width && len(lines) < linesInCell-1 {
		end := width
		for end > width/2 && rest[end] != ' ' {
			end--
		}
		if rest[end] != ' ' {
			end = width
		}
		lines, rest = append(lines, string(rest[:end])), []rune(indent+strings.TrimLeft(string(rest[end:]), " "))
	}
	return append(lines, timeline.Line(string(rest), width))
}
