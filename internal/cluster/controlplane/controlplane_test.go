//go:build unix

package controlplane

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// folderOf returns a new folder of shell scripts.
func folderOf(t *testing.T, scripts map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func isolate(t *testing.T, assets string, tools map[string]string) {
	t.Helper()
	t.Setenv(assetsVariable, assets)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PATH", folderOf(t, tools))
}

func TestFind(t *testing.T) {
	assets := folderOf(t, map[string]string{Etcd: "", APIServer: ""})
	micromamba := `mkdir -p "$4" && cp -R "` + assets + `" "$4/bin"`
	for name, c := range map[string]struct {
		assets string
		tools  map[string]string
		others []string
		want   string // in the folder or the error
	}{
		"the variable wins":     {assets: assets, tools: map[string]string{"micromamba": micromamba}, want: assets},
		"the variable is wrong": {assets: t.TempDir(), want: "has no program named etcd"},
		"a program is missing":  {assets: assets, others: []string{Scheduler}, want: "has no program named kube-scheduler"},
		"micromamba comes second": {
			tools: map[string]string{"micromamba": micromamba, "setup-envtest": "exit 1"}, want: "kubernetes-" + Version + "/bin",
		},
		"micromamba fails":      {tools: map[string]string{"micromamba": "echo no network >&2; exit 1"}, want: "no network"},
		"setup-envtest is last": {tools: map[string]string{"setup-envtest": "echo " + assets}, want: assets},
		"nothing is there":      {want: "export KUBEBUILDER_ASSETS=$(setup-envtest use --print path 1.34.x)"},
	} {
		t.Run(name, func(t *testing.T) {
			isolate(t, c.assets, c.tools)
			got, err := Find(t.Context(), c.others...)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want it to contain %q", got, c.want)
			}
		})
	}
}

func TestManyCallersMakeOneInstallation(t *testing.T) {
	assets, log := folderOf(t, map[string]string{Etcd: "", APIServer: ""}), filepath.Join(t.TempDir(), "log")
	isolate(t, "",
		map[string]string{"micromamba": `echo called >>"` + log + `"; mkdir -p "$4"; sleep 0.3; cp -R "` + assets + `" "$4/bin"`})
	var callers sync.WaitGroup
	for range 5 {
		callers.Go(func() {
			if _, err := Find(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if calls, err := os.ReadFile(log); string(calls) != "called\n" {
		t.Errorf("micromamba's log is %q, %v; want one call", calls, err)
	}
}

func TestAProgramThatCannotStartIsQuoted(t *testing.T) {
	isolate(t, folderOf(t, map[string]string{Etcd: "echo disk full; exit 1", APIServer: ""}), nil)
	t.Setenv("PATH", "/usr/bin:/bin")
	if _, err := Start(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "disk full") {
		t.Errorf("got %v, want etcd's output", err)
	}
}
