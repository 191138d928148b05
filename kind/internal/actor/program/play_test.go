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

	"github.com/podsim/podsim/kind/internal/actor/cue"
)

// perform plays a part, and returns its exit code, its termination message and what it reported.
func perform(t *testing.T, part cue.Part, terminate bool, cues ...cue.Cue) (code int, message, reported string) {
	t.Helper()
	part.MessagePath = filepath.Join(t.TempDir(), "message")
	reports := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			reports <- path.Base(r.URL.Path)
			return
		}
		stream := json.NewEncoder(w)
		_ = stream.Encode(part)
		for _, c := range cues {
			_ = stream.Encode(c)
		}
	}))
	defer server.Close()
	terms := make(chan os.Signal, 1)
	if terminate {
		terms <- syscall.SIGTERM
	}
	code, err := play(server.URL, terms)
	if err != nil {
		t.Fatal(err)
	}
	close(reports)
	written, _ := os.ReadFile(part.MessagePath)
	return code, string(written), <-reports
}

func TestEndings(t *testing.T) {
	const moment = 20 * time.Millisecond
	scripted := cue.Cue{Exit: &cue.Exit{Code: 3, Message: "scripted\n"}}
	onTerm := cue.OnTerm{After: moment, Exit: cue.Exit{Code: 143, Message: "stopped"}}
	for name, c := range map[string]struct {
		part              cue.Part
		terminate         bool
		cues              []cue.Cue
		code              int
		message, reported string
	}{
		"by its script": {part: cue.Part{Then: scripted}, code: 3, message: "scripted\n", reported: cue.Leaving},
		"on cue":        {cues: []cue.Cue{{Exit: &cue.Exit{Code: 9}}}, code: 9, reported: cue.Leaving},
		"on SIGTERM":    {part: cue.Part{OnTerm: onTerm}, terminate: true, code: 143, message: "stopped"},
		"deaf to SIGTERM": {
			part: cue.Part{OnTerm: cue.OnTerm{Ignore: true}, After: moment, Then: scripted}, terminate: true,
			code: 3, message: "scripted\n", reported: cue.Leaving,
		},
		"held back": {part: cue.Part{Held: true, Then: scripted, OnTerm: onTerm}, terminate: true, code: 143, message: "stopped"},
		"released": {
			part: cue.Part{Held: true, Then: scripted}, cues: []cue.Cue{{Release: true}},
			code: 3, message: "scripted\n", reported: cue.Leaving,
		},
	} {
		t.Run(name, func(t *testing.T) {
			code, message, reported := perform(t, c.part, c.terminate, c.cues...)
			if code != c.code || message != c.message || reported != c.reported {
				t.Errorf("got %d %q, reported %q; want %d %q, %q", code, message, reported, c.code, c.message, c.reported)
			}
		})
	}
}

func TestProbes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProbes(cue.Part{StartedAfter: time.Second, ReadyAfter: 2 * time.Second, UnhealthyAfter: new(3 * time.Second)})
		expect := func(startup, readiness, liveness bool) {
			t.Helper()
			for path, want := range map[string]bool{cue.Startup: startup, cue.Readiness: readiness, cue.Liveness: liveness} {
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
		p.override(map[string]bool{cue.Readiness: false, cue.Liveness: true})
		expect(true, false, true)
	})
}
