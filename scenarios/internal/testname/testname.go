// Package testname selects a running test again.
package testname

import (
	"flag"
	"regexp"
	"strings"
)

const ginkgoFocusFlag = "ginkgo.focus"

// goTestName matches what package testing calls a test. It replaces spaces, with which Ginkgo joins the parts of a name.
var goTestName = regexp.MustCompile(`^(Test|Fuzz|Benchmark)\S*$`)

// Filter returns the flags that run one test or Ginkgo spec alone. prefix is "test." for the test's executable, and "" for go test.
func Filter(name, prefix string) []string {
	if flag.Lookup(ginkgoFocusFlag) != nil && !goTestName.MatchString(name) {
		return []string{"-" + ginkgoFocusFlag, regexp.QuoteMeta(name) + "$"}
	}
	return []string{"-" + prefix + "run", "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"}
}
