package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// follow runs a script, and returns its exit code, its termination message and what it reported.
func follow(t *testing.T, s script.Process, terminate bool, commands ...protocol.Command) (code int32, message, reported string) {
	t.Helper()
	start := protocol.Start{Script: s, MessagePath: filepath.Join(t.TempDir(), "message")}
	reports := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			reports <- path.Base(r.URL.RequestURI())
			return
		}
		stream := json.NewEncoder(w)
		_ = stream.Encode(start)
		for _, c := range commands {
			_ = stream.Encode(c)
		}
	}))
	defer server.Close()
	terms := make(chan os.Signal, 1)
	if terminate {
		terms <- syscall.SIGTERM
	}
	code, err := run(server.URL, terms)
	if err != nil {
		t.Fatal(err)
	}
	close(reports)
	written, _ := os.ReadFile(start.MessagePath)
	return code, string(written), <-reports
}

func TestEndings(t *testing.T) {
	const moment, noted = 20 * time.Millisecond, protocol.NoteExit + "?code="
	skips := func(otherwise script.Ending) script.Process {
		wait := &script.WaitFor{Container: "a", Exit: new(int32(0)), Otherwise: &otherwise}
		return script.Process{Run: script.Run{WaitFor: wait, After: time.Hour, OOMKill: script.OOMMain, Message: "the run's own"}}
	}
	otherWay := []protocol.Command{{EndWait: true, OtherWay: true}}
	exits := script.Run{Exit: new(int32(3)), Message: "scripted\n"}
	exitsSoon, waits := exits, exits
	exitsSoon.After, waits.WaitFor = moment, &script.WaitFor{Annotation: "go"}
	stops := script.ContainerScript{OnTerm: &script.OnTerm{After: moment, Exit: 143, Message: "stopped"}}
	for name, c := range map[string]struct {
		script            script.Process
		terminate         bool
		commands          []protocol.Command
		code              int32
		message, reported string
	}{
		"by its script": {script: script.Process{Run: exits}, code: 3, message: "scripted\n", reported: noted + "3"},
		"after a time":  {script: script.Process{Run: script.Run{After: moment}}, reported: noted + "0"},
		"on a command":  {commands: []protocol.Command{{Exit: &protocol.Exit{Code: 9}}}, code: 9, reported: noted + "9"},
		"on SIGTERM":    {script: script.Process{Container: stops}, terminate: true, code: 143, message: "stopped"},
		"ignoring SIGTERM": {
			script:    script.Process{Container: script.ContainerScript{OnTerm: &script.OnTerm{Ignore: true}}, Run: exitsSoon},
			terminate: true, code: 3, message: "scripted\n", reported: noted + "3",
		},
		"while it waits": {script: script.Process{Container: stops, Run: waits}, terminate: true, code: 143, message: "stopped"},
		"the other way": {
			script: skips(script.Ending{After: moment, Exit: 1, Message: "skipped"}), commands: otherWay,
			code: 1, message: "skipped", reported: noted + "1",
		},
		"the other way, with no message": {script: skips(script.Ending{}), commands: otherWay, reported: noted + "0"},
		"after its wait": {
			script: script.Process{Run: waits}, commands: []protocol.Command{{EndWait: true}},
			code: 3, message: "scripted\n", reported: noted + "3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			code, message, reported := follow(t, c.script, c.terminate, c.commands...)
			if code != c.code || message != c.message || reported != c.reported {
				t.Errorf("got %d %q, reported %q; want %d %q, %q", code, message, reported, c.code, c.message, c.reported)
			}
		})
	}
}

func TestProbes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		scripted := script.Run{StartedAfter: new(time.Second), ReadyAfter: 2 * time.Second, UnhealthyAfter: new(3 * time.Second)}
		p := newProbes(protocol.Start{Script: script.Process{Run: scripted}})
		expect := func(startup, readiness, liveness bool) {
			t.Helper()
			for path, want := range map[string]bool{"/startup": startup, "/readiness": readiness, "/liveness": liveness} {
				response := httptest.NewRecorder()
				p.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
				if got := response.Code == http.StatusOK; got != want {
					t.Errorf("%s passes: %t, want %t", path, got, want)
				}
			}
		}
		expect(false, false, true)
		time.Sleep(time.Second)
		expect(true, false, true)
		time.Sleep(time.Second)
		expect(true, true, true)
		time.Sleep(time.Second)
		expect(true, true, false)
		p.override(map[script.ProbeKind]bool{script.Readiness: false, script.Liveness: true})
		expect(true, false, true)
	})
}
