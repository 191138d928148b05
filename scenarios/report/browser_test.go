//go:build browser

package report_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
)

func TestTheReportInABrowser(t *testing.T) {
	loaded, err := scenarios.Load("testdata/broken.yaml")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	result := scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
	if err := (report.Report{Results: []*scenarios.Result{result}}).WriteHTML(folder); err != nil {
		t.Fatal(err)
	}
	b := openTab(t)
	shows := func(expression, pattern string) {
		t.Helper()
		if got := b.eval(expression); !regexp.MustCompile(pattern).MatchString(got) {
			t.Errorf("%s is\n%s\nwhich does not match %s", expression, got, pattern)
		}
	}
	const panel = `[...document.querySelectorAll("section")].filter(s => s.checkVisibility()).map(s => s.innerText)`

	b.loading("0 passed, 1 failed · podsim", func() {
		b.call("Page.navigate", params{"url": "file://" + filepath.Join(folder, "index.html")}, nil)
	})
	b.loading("<b>broken</b> · podsim", func() { b.click(`document.querySelector("td a")`) })
	shows(`document.querySelector(".names").innerText`, `^time\nsteps\nfaults\nPod/p\napp$`)
	shows(`document.querySelector(".failure").innerText`, `“never-fails” is broken`)

	t.Log("it opens at the violation")
	shows(panel, `(?s)kubelet modified Pod/p.*status.phase\tRunning\tFailed`)
	shows(`document.querySelector(".chosen").dataset.entry == document.querySelector(".broken").dataset.entry`, `^true$`)

	t.Log("a click on a write shows what it changed, and nothing else")
	b.click(`document.querySelector('.mark[title*="scenario modified"]')`)
	shows(panel, `^[\d.]+s: scenario modified Pod/p\s+Field\tBefore\tAfter\s+metadata.labels.colour\tblue\tgreen\s*$`)
	b.press("ArrowLeft")
	shows(panel, `^[\d.]+s: step 3: patch`)
	b.press("ArrowRight")
	shows(panel, `blue\tgreen`)

	t.Log("a user's text stays text")
	b.click(`document.querySelector('.span[title^="exited 3"]')`)
	shows(panel, `message\t\t"</script><img src=x>"`)
	shows(`document.querySelectorAll("img, h1 b").length`, `^0$`)

	shows(`document.documentElement.scrollWidth <= innerWidth`, `^true$`)
	shows(`performance.getEntriesByType("resource").length`, `^0$`)
	if n := b.events["Runtime.exceptionThrown"] + b.events["Log.entryAdded"]; n > 0 {
		t.Errorf("the browser reported %d errors", n)
	}
}

func TestAComparisonInABrowser(t *testing.T) {
	folder := t.TempDir()
	if err := (report.Report{Results: []*scenarios.Result{compared(t)}}).WriteHTML(folder); err != nil {
		t.Fatal(err)
	}
	b := openTab(t)
	b.loading("s · podsim", func() { b.call("Page.navigate", params{"url": "file://" + filepath.Join(folder, "001-s.html")}, nil) })
	check(t, b.eval(`new Set([...document.querySelectorAll(".chart")].map(c => c.offsetTop)).size + " of " +
		document.querySelectorAll(".chart").length`), "^1 of 2$")
	b.click(`[...document.querySelectorAll('.mark[id^="mark-twin"][title*="controller modified Task"]')].at(-1)`)
	check(t, b.eval(`[...document.querySelectorAll("section")].filter(s => s.checkVisibility()).map(s => s.innerText)`),
		`(?s)^without <b>faults ·.*status.phase\tRunning\tDone`)
	check(t, b.eval(`document.documentElement.scrollWidth <= innerWidth`), "^true$")
	if n := b.events["Runtime.exceptionThrown"] + b.events["Log.entryAdded"]; n > 0 {
		t.Errorf("the browser reported %d errors", n)
	}
}
