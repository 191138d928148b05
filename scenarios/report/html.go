package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/timeline"
	"github.com/podsim/podsim/scenarios"
)

const indexPage = "index.html"

//go:embed html
var htmlFiles embed.FS

var htmlTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"clock": timeline.Clock}).ParseFS(htmlFiles, "html/*"))
})

// A page is one scenario's part of the HTML report.
type page struct {
	*scenarios.Result
	Target, Replay string
	Charts         []*chart // the run's, and then its twin's
	Pairs          []timeline.Pair
}

// A row is one scenario's line of the index.
type row struct {
	item
	File string
}

// Steps returns the steps as the trace tells them, since only a run knows which are about a Secret.
// Of those that it did not reach, it gives the verb.
func (p page) Steps() (steps []string) {
	for _, entry := range p.Trace.Entries {
		if entry.Step != nil {
			steps = append(steps, entry.Step.Text)
		}
	}
	for i := len(steps); i < len(p.Scenario.Steps); i++ {
		steps = append(steps, p.Scenario.Steps[i].Verb()+" (not reached)")
	}
	return steps
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func (d *Digest) pageName(index int) string {
	return fmt.Sprintf("%03d-%.80s.html", index+1, unsafeInFileName.ReplaceAllString(d.items[index].Scenario.Name, "-"))
}

// Pages returns the paths of the HTML report's files, if there is one.
func (d *Digest) Pages() []string {
	if d.HTML == "" {
		return nil
	}
	paths := []string{filepath.Join(d.HTML, indexPage)}
	for i := range d.items {
		paths = append(paths, filepath.Join(d.HTML, d.pageName(i)))
	}
	return paths
}

func (d *Digest) writePage(index int, r *scenarios.Result) error {
	r = explained(r)
	p := page{Result: r, Target: d.items[index].Target(), Replay: d.items[index].Replay, Charts: chartsOf(r)}
	if r.Failure != nil {
		p.Pairs = result.SideBySide(r)
	}
	return d.render(d.pageName(index), "scenario.html", p)
}

// WriteIndex writes index.html, if there is an HTML report.
func (d *Digest) WriteIndex() error {
	if d.HTML == "" {
		return nil
	}
	var failing, others []row
	for i, it := range d.shown() {
		if it.Verdict == scenarios.Failed || it.Verdict == scenarios.Errored {
			failing = append(failing, row{it, d.pageName(i)})
		} else {
			others = append(others, row{it, d.pageName(i)})
		}
	}
	return d.render(indexPage, indexPage, struct {
		Summary string
		Rows    []row
	}{d.Summary(), append(failing, others...)})
}

func (d *Digest) render(name, templateName string, data any) error {
	file := outfile.File{Path: filepath.Join(d.HTML, name), Kind: outfile.HTML}
	return file.Write(func(w io.Writer) error { return htmlTemplates().ExecuteTemplate(w, templateName, data) })
}
