package upstream

import (
	"slices"
	"strings"
)

// crashMarkers begin the Go runtime's report of a panic or a fatal error.
var crashMarkers = []string{"panic: ", "fatal error: "}

// BeginsCrash reports whether a line could be the first of such a report.
func BeginsCrash(line string) bool {
	return slices.ContainsFunc(crashMarkers, func(marker string) bool { return strings.HasPrefix(line, marker) })
}

// EndsLikeCrash reports whether a process's state, as os prints it, is that of a Go program which has crashed.
func EndsLikeCrash(state string) bool {
	return strings.HasSuffix(state, "exit status 2") || strings.Contains(state, "signal: abort")
}

// ParseCrash takes apart a text that begins with such a report. It returns false if no goroutine's stack follows.
func ParseCrash(report string) (value, stack string, ok bool) {
	goroutines := ParseGoroutines(report)
	if len(goroutines) == 0 {
		return "", "", false
	}
	value, _, _ = strings.Cut(strings.TrimPrefix(report, crashMarkers[0]), "\n")
	return value, strings.TrimSpace(goroutines[0].Stack), true
}

// CrashReport finds the Go runtime's report of a panic or a fatal error in what a process printed: the message, and the
// stack of the goroutine that raised it. It returns "" if there is none, and callers then show all of the output.
func CrashReport(output string) string {
	text := "\n" + output
	for _, marker := range crashMarkers {
		at := strings.Index(text, "\n"+marker)
		if at < 0 {
			continue
		}
		message, rest, hasStack := strings.Cut(text[at+1:], "\n\n")
		if !hasStack {
			return message
		}
		stack, _, _ := strings.Cut(rest, "\n\n")
		return message + "\n\n" + stack
	}
	return ""
}
