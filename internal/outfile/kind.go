package outfile

import "regexp"

// A Kind is a sort of report. It is known by how it begins, so one that was cut short can still be replaced.
type Kind struct {
	name   string
	begins *regexp.Regexp
}

// The kinds of report.
var (
	JUnit = kind("a JUnit report", `(<\?xml[^>]*>\s*)?<testsuites?[\s>/]`)
	JSON  = kind("podsim's JSON report", `\{(\s*"(passed|failed|skipped|errors|notRun)":\s*\d+,){4,5}\s*"scenarios":`)
	HTML  = kind("a page of podsim's HTML report",
		`<!doctype html>\s*<html lang="en">\s*(<meta [^>]*>\s*)+<title>[^<]* · podsim</title>`)
	Trace   = kind("a trace", `\{"version":\d+,"seed":\d+,"backend":`)
	Summary = kind("the summary of an exploration", `\{\s*"format":\s*"podsim/v1 exploration"`)
	Corpus  = kind("the corpus of an exploration", `\{\s*"format":\s*"podsim/v1 corpus"`)
)

func kind(name, begins string) Kind { return Kind{name, regexp.MustCompile(`^\s*` + begins)} }
