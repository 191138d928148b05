package upstream_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/podsim/podsim/internal/upstream"
)

func TestCrashReportReadsTheRuntimesOutput(t *testing.T) {
	const variable = "PODSIM_TEST_CRASH"
	crashes := map[string]func(){
		"panic: on purpose": func() { panic("on purpose") },
		"fatal error: sync": func() { new(sync.Mutex).Unlock() },
	}
	if crash := crashes[os.Getenv(variable)]; crash != nil {
		fmt.Println("earlier output")
		go crash()
		select {}
	}
	for want := range crashes {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+want, "GOTRACEBACK=all")
		output, _ := child.CombinedOutput() // It is meant to fail.
		report := upstream.CrashReport(string(output))
		if !strings.HasPrefix(report, want) || !strings.Contains(report, "crash_test.go") || strings.Count(report, "\ngoroutine ") != 1 {
			t.Errorf("got the report %q, want %q and one stack, from:\n%s", report, want, output)
		}
	}
	if report := upstream.CrashReport("no panic: it only exited\n"); report != "" {
		t.Errorf("got the report %q of an ordinary exit", report)
	}
}
