package docs_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const pagePattern = `^(README|docs/.*)\.md$`

func TestTheManual(t *testing.T) {
	known := surveyProject(t)
	for _, name := range find(t, pagePattern) {
		t.Run(strings.TrimPrefix(name, "docs/"), func(t *testing.T) {
			t.Parallel()
			p, r := readPage(t, name), &reader{T: t, project: known}
			for _, b := range p.blocks {
				if err := r.follow(b); err != nil {
					t.Errorf("%s:%d: %v", name, b.line, err)
				}
			}
			for _, span := range p.spans {
				if err := known.checkCommands(span); err != nil {
					t.Errorf("%s: `%s`: %v", name, span, err)
				}
			}
			for _, link := range p.links {
				if err := checkLink(t, name, link); err != nil {
					t.Errorf("%s: the link to %s: %v", name, link, err)
				}
			}
		})
	}
	t.Run("every flag", func(t *testing.T) { everyFlagIsExplained(t, known) })
	t.Run("every field", func(t *testing.T) { everyFieldIsExplained(t, known) })
	t.Run("mistakes", func(t *testing.T) { mistakesAreCaught(t, known) })
}

func checkLink(t *testing.T, from, link string) error {
	if strings.HasPrefix(link, "https://") {
		return nil
	}
	file, anchor, hasAnchor := strings.Cut(link, "#")
	if file != "" {
		from = path.Join(path.Dir(from), file)
	}
	if _, err := fs.Stat(repository, from); err != nil {
		return err
	}
	if hasAnchor && !readPage(t, from).anchors[anchor] {
		return fmt.Errorf("%s has no such heading", from)
	}
	return nil
}

func everyFlagIsExplained(t *testing.T, known *project) {
	var manual string
	for _, name := range find(t, pagePattern) {
		manual += read(t, name)
	}
	explained := flagsIn(manual)
	for command, flags := range known.flags {
		if !strings.Contains(read(t, "docs/cli.md"), "podsim "+command) {
			t.Errorf("docs/cli.md does not list podsim %s", command)
		}
		for _, flag := range flags {
			if !slices.Contains(explained, flag) {
				t.Errorf("no page mentions podsim %s %s", command, flag)
			}
		}
	}
}

// A schema is the part of a JSON Schema that has names.
type schema struct {
	Properties map[string]schema
	Enum       []any
	Items      *schema
	AnyOf      []schema
	Others     json.RawMessage `json:"additionalProperties"`
}

func (s schema) names() []string {
	names, parts := slices.Collect(maps.Keys(s.Properties)), slices.AppendSeq(s.AnyOf, maps.Values(s.Properties))
	for _, value := range s.Enum {
		if word, isWord := value.(string); isWord {
			names = append(names, word)
		}
	}
	if s.Items != nil {
		parts = append(parts, *s.Items)
	}
	if others := (schema{}); json.Unmarshal(s.Others, &others) == nil {
		parts = append(parts, others)
	}
	for _, part := range parts {
		names = append(names, part.names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func everyFieldIsExplained(t *testing.T, known *project) {
	var code []string
	for _, kind := range []string{"scenario", "target"} {
		p := readPage(t, "docs/"+kind+"s.md")
		code = append(code, p.spans...)
		for _, b := range p.blocks {
			code = append(code, b.text)
		}
		var s schema
		if err := json.Unmarshal([]byte(known.podsim(t, "schema", kind)), &s); err != nil {
			t.Fatal(err)
		}
		explained := regexp.MustCompile(`\d+\.\d+|[\w/]+`).FindAllString(strings.Join(code, " "), -1)
		for _, name := range s.names() {
			if !slices.Contains(explained, name) {
				t.Errorf("docs/%ss.md does not mention %s", kind, name)
			}
		}
	}
}

// mistakesAreCaught shows that each check can fail.
func mistakesAreCaught(t *testing.T, known *project) {
	r := &reader{T: t, project: known}
	for _, b := range []block{
		{language: "sh", text: "false\ntrue"},
		{language: "sh", text: "podsim version", words: map[string]string{"exit": "1"}},
		{language: "text", text: "podsim edition ...", words: map[string]string{"output": ""}},
		{language: "sh", text: "make e2e", words: map[string]string{"suite": "TestOfNothing"}},
		{language: "sh", text: "make nothing", words: map[string]string{"suite": "e2e"}},
		{language: "sh", text: "podsim soak \\\n --nothing", words: map[string]string{"suite": "e2e"}},
		{language: "sh", text: "go test ./nothing", words: map[string]string{"suite": "e2e"}},
		{language: "sh", text: "true", words: map[string]string{"skip": ""}},
		{language: "yaml", text: "- oomKil: {}"},
		{language: "yaml", text: "invariants: [{name: a}]"},
		{language: "yaml", text: "apiVersion: podsim/v1\nkind: Scenario\ntarget: workspace\nsteps: [create, {expect: {absent: true}}]"},
		{language: "go", text: "package docs_test\nfunc nothing()"},
	} {
		if r.follow(b) == nil {
			t.Errorf("this passes: %+v", b)
		}
	}
	for _, link := range []string{"nothing.md", "cli.md#nothing"} {
		if checkLink(t, "docs/cli.md", link) == nil {
			t.Errorf("the link to %s passes", link)
		}
	}
}
