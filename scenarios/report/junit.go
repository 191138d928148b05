package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/podsim/podsim/scenarios"
)

type junitCounts struct {
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Time     junitSeconds `xml:"time,attr"`
}

type junitSeconds time.Duration

// MarshalText gives seconds with no exponent, which the format does not allow.
func (s junitSeconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, time.Duration(s).Seconds(), 'f', 3, 64), nil
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Time    junitSeconds  `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes JUnit XML, with a suite for each target.
func (d *Digest) WriteJUnit(w io.Writer) error {
	all := junitSuites{junitCounts: junitCountsOf(d.items)}
	var names []string
	byName := map[string][]item{}
	for _, it := range d.shown() {
		name := cmp.Or(it.Target(), "podsim")
		if byName[name] = append(byName[name], it); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		suite := junitSuite{Name: name, junitCounts: junitCountsOf(byName[name])}
		for _, it := range byName[name] {
			suite.Cases = append(suite.Cases, junitCaseOf(name, it))
		}
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	return err
}

func junitCountsOf(items []item) junitCounts {
	counts := junitCounts{
		Tests:    len(items),
		Failures: count(items, scenarios.Failed), Errors: count(items, scenarios.Errored), Skipped: count(items, scenarios.Skipped),
	}
	for _, it := range items {
		counts.Time += junitSeconds(it.Elapsed)
	}
	return counts
}

func junitCaseOf(class string, it item) junitCase {
	s := it.Scenario
	c := junitCase{Name: s.Name, Class: class, File: s.Pos.File, Line: s.Pos.Line, Time: junitSeconds(it.Elapsed)}
	switch it.Verdict {
	case scenarios.Failed:
		c.Failure = &junitMessage{it.Failure.Summary, it.Failure.Report}
	case scenarios.Errored:
		c.Error = &junitMessage{it.Failure.Summary, it.Failure.Report}
	case scenarios.Skipped:
		c.Skipped = &junitMessage{Message: it.Failure.Summary}
	case scenarios.Passed:
		if it.Expected != nil {
			c.Output = it.Expected.Report
			break
		}
		for _, note := range it.Unserved {
			c.Output += "note: " + note.String() + "\n"
		}
	}
	return c
}
