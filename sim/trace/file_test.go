package trace_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/sim/trace"
)

const header = `{"version":1,"seed":1,"backend":"memory","scenario":"s"}` + "\n"

func rewrite(t *testing.T, text string) string {
	t.Helper()
	read, err := trace.Read("file", strings.NewReader(text))
	var written strings.Builder
	if err == nil {
		err = read.Write(&written)
	}
	if err != nil {
		t.Fatal(err)
	}
	return written.String()
}

// The file was written by the first release. It must open, whole, for good: never change it.
func TestAStoredVersion1TraceOpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(file)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, saved := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           utf16,
		"blank lines":      strings.ReplaceAll(clean, "\n", "\n\n"),
		"no final newline": strings.TrimSpace(clean),
	} {
		if rewrite(t, saved) != clean {
			t.Errorf("%s: it does not come back as it was", name)
		}
	}
}

func TestMistakesHaveALineAndACause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "file:1: the file is empty",
		`{"t":1}`:                               `file:1: not a trace header: it has no "version"`,
		`{"version":2}`:                         "file:1: trace format 2 needs a newer podsim",
		header + "\n" + `{"t":1,"type":"ADD`:    "file:3: not a trace entry",
		header + `{"type":"ADDED","object":{}}`: "file:2: the ADDED entry's object: it needs a kind",
		header + `{"type":"FAULT"}`:             "file:2: the FAULT entry does not say what happened",
		header + `{"type":"BOOKMARK"}`:          `file:2: unknown entry type "BOOKMARK"`,
		header + strings.Repeat(" ", 17<<20):    "file:2: the line is over the limit of 16 MiB",
	} {
		if _, err := trace.Read("file", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSecretDataIsLeftOut(t *testing.T) {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: "login", Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: "hunter2"}},
		Data:       map[string][]byte{"password": []byte("hunter2")}, StringData: map[string]string{"password": "hunter2"},
	}
	var file bytes.Buffer
	run := trace.Trace{Entries: []trace.Entry{{Change: trace.Change{Type: trace.Added, Object: trace.NewObject(secret)}}}}
	if err := run.Write(&file); err != nil {
		t.Fatal(err)
	}
	if text := file.String(); !strings.Contains(text, "login") || strings.Contains(text, "hunter2") || strings.Contains(text, "password") {
		t.Errorf("the trace is:\n%s", text)
	}
	if len(secret.Data) == 0 {
		t.Error("the object itself was changed")
	}
}
