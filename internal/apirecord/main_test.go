package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const releasedSource = `package sim

type Mode string

const Fast Mode = "fast"

type Limits struct{ Pods int }

type Options struct {
	Mode Mode
	Limits *Limits
}

func (Options) Check() error { return nil }

type T interface{ Name() string }

type Backend interface{ Close() error }

func Run(T, Backend, Options) {}

func As[V ~string](v V) V { return v }

func InExample() {}

func Attach() {}
`

func release() map[string]string {
	return map[string]string{
		"go.mod":              "module example.com/m\n\ngo 1.26.0\n",
		"README.md":           "Call `sim.Run`, and then `As(v)`.",
		"sim/sim.go":          releasedSource,
		"sim/example_test.go": "package sim_test\n\nfunc Example() {\n\tsim.InExample()\n}\n\nfunc TestAttach() {\n\tsim.Attach()\n}\n",
		"internal/x/x.go":     "package x\n\ntype Limits struct{ Pods int }\n",
	}
}

func write(t *testing.T, files map[string]string) (folder string) {
	t.Helper()
	folder = t.TempDir()
	for name, content := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// withAlias moves Limits to an internal package.
func withAlias(source string) string {
	return strings.NewReplacer(
		"package sim", "package sim\nimport \"example.com/m/internal/x\"", "type Limits struct{ Pods int }", "type Limits = x.Limits",
	).Replace(source)
}

func TestTheRecordCompilesUnlessAChangeBreaksAUser(t *testing.T) {
	recorded, err := record(write(t, release()))
	if err != nil {
		t.Fatal(err)
	}
	edit := func(from, to string) string { return strings.Replace(releasedSource, from, to, 1) }
	for _, c := range []struct {
		name, source string
		// breaks is what the compiler's error names, if there is one.
		breaks string
	}{
		{"nothing changes", releasedSource, ""},
		{"a type becomes an alias", withAlias(releasedSource), ""},
		{"a field is added", edit("Pods int", "Pods, Nodes int"), ""},
		{"plumbing goes", edit("func Attach() {}", ""), ""},
		{"an interface that is podsim's grows", edit("Close() error", "Close() error; Open()"), ""},
		{"an interface that is the user's grows", edit("Name() string", "Name() string; Skip()"), "Skip"},
		{"a reached field goes", edit("Pods int", ""), "Pods"},
		{"a reached field is retyped", edit("Pods int", "Pods int64"), "Pods"},
		{"a field moves to an embedded struct", edit("{ Pods int }", "{ inner }\ntype inner struct{ Pods int }"), "Pods"},
		{"a constant has another value", edit(`"fast"`, `"quick"`), "duplicate key"},
		{"a method comes to need a pointer", edit("(Options) Check", "(*Options) Check"), "Check"},
		{"a function takes more", edit("Backend, Options)", "Backend, Options, int)"), "Run"},
		{"a generic function takes less", edit("~string]", "string]"), "does not satisfy"},
		{"what an Example calls goes", edit("func InExample() {}", ""), "InExample"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := release()
			files["sim/sim.go"], files["documented/documented.go"] = c.source, recorded
			build := exec.CommandContext(t.Context(), "go", "build", "./documented")
			build.Dir = write(t, files)
			output, err := build.CombinedOutput()
			said := string(output)
			blamed := strings.Contains(said, "documented.go") && strings.Contains(said, c.breaks)
			if c.breaks == "" && err != nil || c.breaks != "" && !blamed {
				t.Errorf("want an error about %q, and got %v:\n%s", c.breaks, err, said)
			}
		})
	}
}

func TestAnAliasIsRecordedLikeTheTypeItWas(t *testing.T) {
	files := release()
	before, err := record(write(t, files))
	if err != nil {
		t.Fatal(err)
	}
	files["sim/sim.go"] = withAlias(releasedSource)
	if after, err := record(write(t, files)); err != nil || after != before {
		t.Errorf("got %v and\n%s\nwant\n%s", err, after, before)
	}
}

func TestATypeThatAUserCannotNameIsRefused(t *testing.T) {
	files := release()
	files["sim/sim.go"] = "package sim\nimport \"example.com/m/internal/x\"\nfunc Run(x.Limits) {}"
	if _, err := record(write(t, files)); err == nil || !strings.Contains(err.Error(), "leads to x.Limits") {
		t.Errorf("got %v", err)
	}
}
