package trace_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/podsim/podsim/sim/trace"
)

// FuzzRead checks that any text gives an error with a line, or a trace that can be used and stored again.
func FuzzRead(f *testing.F) {
	f.Add(header + `{"t":1,"type":"STEP","step":{"number":1,"verb":"wait","text":"wait: 1s"}}
{"t":1.25,"type":"ADDED","actor":"scenario","object":{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","uid":"1"}}}
{"t":2,"type":"FAULT","fault":{"kind":"oomKill"}}
{"t":3,"type":"MODIFIED","object":{"apiVersion":"a/v1","kind":"A",` +
		`"metadata":{"uid":"2","ownerReferences":[{"uid":"1"}]},"status":{"conditions":[{}]}}}
{"t":4,"type":"DELETED","object":{"apiVersion":"v1","kind":"Secret","metadata":{"uid":"3"}}}`)
	f.Add(header + `{"type":"ADDED","object":{"apiVersion":"v1","kind":"Status","metadata":{"uid":"1"}}}`)
	f.Add(header + `{"type":"ADDED","object":{"apiVersion":"v2","kind":"Secret","metadata":{"uid":"1"},"data":3}}`)
	f.Add(header + `{"type":"ADDED","object":{"apiVersion":"a/v1","kind":"A","metadata":{"uid":"1"}}}
{"type":"MODIFIED","object":{"apiVersion":"v1","kind":"Pod","metadata":{"uid":"1"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		stored, err := trace.Read("file", strings.NewReader(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "file:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		var world trace.World
		for _, entry := range stored.Entries {
			if world.Apply(entry.Change); entry.Object != nil {
				world.Owned(entry.Object.Meta().UID)
				entry.Object.Conditions()
			}
		}
		var again bytes.Buffer
		if err := stored.Write(&again); err != nil {
			t.Fatal(err)
		}
		if reread, err := trace.Read("again", &again); err != nil || len(reread.Entries) != len(stored.Entries) {
			t.Fatalf("it does not read back: %v", err)
		}
	})
}
