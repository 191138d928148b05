package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/internal/story"
)

//go:embed html
var htmlFiles embed.FS

var htmlTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"clock": story.Clock}).ParseFS(htmlFiles, "html/*"))
})

// A page is one scenario's part of the HTML report.
type page struct {
	*scenarios.Result
	File, Target, Replay string
	Chart                *chart
}

var unsafeInFileName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// WriteHTML writes index.html and a page for each scenario into a folder, which
// it creates. Each page stands alone and loads nothing.
func (r Report) WriteHTML(folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	var failing, others []page
	for i, result := range r.Results {
		name := unsafeInFileName.ReplaceAllString(result.Scenario.Name, "-")
		p := page{Result: result, File: fmt.Sprintf("%03d-%.80s.html", i+1, name), Target: targetName(result), Replay: r.replay(result)}
		if result.Verdict == scenarios.Failed || result.Verdict == scenarios.Errored {
			failing = append(failing, p)
		} else {
			others = append(others, p)
		}
		p.Chart = newChart(result)
		if err := writePage(filepath.Join(folder, p.File), "scenario.html", p); err != nil {
			return err
		}
	}
	return writePage(filepath.Join(folder, "index.html"), "index.html", struct {
		Summary string
		Pages   []page
	}{r.Summary(), append(failing, others...)})
}

func writePage(file, templateName string, data any) error {
	var text bytes.Buffer
	if err := htmlTemplates().ExecuteTemplate(&text, templateName, data); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o666) //nolint:gosec // a report is for sharing; the umask applies
}
