package upstream

import "strings"

// CrashReport finds the Go runtime's report of a panic or a fatal error in what a process printed: the message, and the
// stack of the goroutine that raised it. It returns "" if there is none, and callers then show all of the output.
func CrashReport(output string) string {
	text := "\n" + output
	for _, marker := range []string{"\npanic: ", "\nfatal error: "} {
		at := strings.Index(text, marker)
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
