package outfile_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/outfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func TestOnlyAnEmptyFileOrAReportOfTheKindIsReplaced(t *testing.T) {
	samples := map[outfile.Kind]string{
		outfile.JUnit:   "<?xml version=\"1.0\"?>\n<testsuites tests=\"1\">",
		outfile.JSON:    "{\n \"passed\": 1,\n \"failed\": 0,\n \"skipped\": 0,\n \"errors\": 0,\n \"scenarios\": [",
		outfile.HTML:    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>1 passed · podsim</title>",
		outfile.Trace:   `{"version":1,"seed":1,"backend":"memory"}`,
		outfile.Summary: `{"format":"podsim/v1 exploration"}`,
	}
	for kind, own := range samples {
		replaced := map[string]bool{
			"": true, "\ufeff" + strings.ReplaceAll(own, "\n", "\r\n"): true,
			"kind: Scenario\n": false, "# " + own: false, `{"version":1,"passed":2}`: false, "<?xml version=\"1.0\"?><project>": false,
			"<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Home</title>": false,
		}
		for other, sample := range samples {
			replaced[sample] = other == kind
		}
		for before, want := range replaced {
			path := filepath.Join(t.TempDir(), "file")
			must(t, os.WriteFile(path, []byte(before), 0o600))
			must(t, os.Symlink(path, path+".link"))
			file := outfile.File{Path: path + ".link", Kind: kind}
			checked, written := outfile.Check(file), file.Write(writeNew)
			after, _ := os.ReadFile(path)
			if (checked == nil) != want || (written == nil) != want || string(after) != map[bool]string{true: "new", false: before}[want] {
				t.Errorf("%q became %q as %v: %v, %v", before, after, kind, checked, written)
			}
		}
	}
}

func TestTwoReportsCannotShareAPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o700))
	must(t, os.Symlink("folder", "alias"))
	must(t, os.Symlink("folder/out", "dangling"))
	for _, second := range []string{"folder/out", "./folder/../folder/out", "alias/out", "dangling", "folder/out/deep/inside"} {
		err := outfile.Check(outfile.File{Path: "folder/out", Kind: outfile.JUnit}, outfile.File{Path: second, Kind: outfile.JSON})
		if err == nil || !strings.Contains(err.Error(), "cannot be both") {
			t.Errorf("%s: %v", second, err)
		}
	}
	must(t, outfile.Check(outfile.File{Path: os.DevNull, Kind: outfile.JUnit}, outfile.File{Path: os.DevNull, Kind: outfile.JSON}))
}

func TestALogOnStandardOutputIsAddedTo(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	_, err = log.WriteString("earlier ")
	must(t, err)
	defer func(original *os.File) { os.Stdout = original }(os.Stdout)
	os.Stdout = log
	must(t, outfile.File{Path: log.Name(), Kind: outfile.JSON}.Write(writeNew))
	if text, _ := os.ReadFile(log.Name()); string(text) != "earlier new" {
		t.Errorf("the log is %q", text)
	}
}
