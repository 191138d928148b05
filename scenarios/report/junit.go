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
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes JUnit XML, with a suite for each target.
func (r Report) WriteJUnit(w io.Writer) error {
	all := junitSuites{junitCounts: r.junitCounts()}
	var names []string
	byName := map[string][]*scenarios.Result{}
	for _, result := range r.Results {
		name := cmp.Or(targetName(result), "podsim")
		if byName[name] = append(byName[name], result); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		suite := junitSuite{Name: name, junitCounts: Report{Results: byName[name]}.junitCounts()}
		for _, result := range byName[name] {
			suite.Cases = append(suite.Cases, r.junitCase(name, result))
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

func (r Report) junitCounts() junitCounts {
	counts := junitCounts{
		Tests: len(r.Results), Failures: r.Count(scenarios.Failed), Errors: r.Count(scenarios.Errored), Skipped: r.Count(scenarios.Skipped),
	}
	for _, result := range r.Results {
		counts.Time += junitSeconds(result.Elapsed)
	}
	return counts
}

func (r Report) junitCase(class string, result *scenarios.Result) junitCase {
	s := result.Scenario
	c := junitCase{Name: s.Name, Class: class, File: s.Pos.File, Line: s.Pos.Line, Time: junitSeconds(result.Elapsed)}
	switch result.Verdict {
	case scenarios.Failed:
		c.Failure = &junitMessage{result.Failure.Summary, result.Report(r.replay(result))}
	case scenarios.Errored:
		c.Error = &junitMessage{result.Failure.Summary, result.Report(r.replay(result))}
	case scenarios.Skipped:
		c.Skipped = &junitMessage{Message: result.Failure.Summary}
	case scenarios.Passed:
	}
	return c
}
