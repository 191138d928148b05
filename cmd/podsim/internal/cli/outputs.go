package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
	"github.com/podsim/podsim/sim/trace"
)

// outputs are where reports go. An empty one is not written.
type outputs struct{ trace, junit, json, html string }

func (o *outputs) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.junit, "junit", "", "write JUnit XML to this `file`")
	flags.StringVar(&o.json, "json", "", "write the results as JSON to this `file`")
	flags.StringVar(&o.html, "html", "", "write a report with a timeline for each scenario into this `folder`")
}

// reports are outputs that are being filled in.
type reports struct {
	*report.Digest
	outputs outputs
	// traced is the one scenario's trace, if that was asked for.
	traced *trace.Trace
}

type output struct {
	outfile.File
	content func(io.Writer) error
}

// begin refuses paths that hold anything but reports of their kind, and then writes that nothing has run.
// So a bad path is found at once, and a run that is killed does not leave an earlier run's reports behind.
func (o *outputs) begin(planned []*scenarios.Scenario) (*reports, error) {
	r := &reports{Digest: report.NewDigest(planned), outputs: *o, traced: &trace.Trace{}}
	r.HTML = o.html
	var files []outfile.File
	for _, out := range r.files() {
		files = append(files, out.File)
	}
	for _, page := range r.Pages() {
		files = append(files, outfile.File{Path: page, Kind: outfile.HTML})
	}
	if err := outfile.Check(files...); err != nil {
		return nil, err
	}
	return r, r.write(slices.DeleteFunc(r.files(), output.IsStream))
}

func (r *reports) files() []output {
	return slices.DeleteFunc([]output{
		{outfile.File{Path: r.outputs.junit, Kind: outfile.JUnit}, r.WriteJUnit},
		{outfile.File{Path: r.outputs.json, Kind: outfile.JSON}, r.WriteJSON},
		{outfile.File{Path: r.outputs.trace, Kind: outfile.Trace}, r.traced.Write},
	}, func(out output) bool { return out.Path == "" })
}

func (r *reports) record(index int, result *scenarios.Result) error {
	if r.outputs.trace != "" {
		r.traced = result.Trace
	}
	return r.Record(index, result)
}

func (r *reports) finish() error { return r.write(r.files()) }

func (r *reports) write(files []output) error {
	err := r.WriteIndex()
	for _, out := range files {
		err = errors.Join(err, out.Write(out.content))
	}
	return err
}
