package memory_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/memory"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A webhook can reject any write of the kubelet's or a stand-in's. Events are lost then, as on a real cluster.
func mayBeRejected(req *http.Request) bool {
	return req.Method != http.MethodGet && req.Header.Get(clients.ActorHeader) != trace.ActorScenario &&
		!strings.Contains(req.URL.Path, "/events")
}

func rejection(req *http.Request, code int) *http.Response {
	reason := map[int]string{http.StatusForbidden: "Forbidden", http.StatusInternalServerError: "InternalError"}[code]
	body := fmt.Sprintf(`{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": %d, "reason": %q, "message": "no"}`, code,
		reason)
	return &http.Response{
		StatusCode: code, Request: req, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(body)),
	}
}

// A rejecter returns the status for a write at some time into a run, or 0 to let it pass.
type rejecter = func(*http.Request, time.Duration) int

// eachStandInScenario asks a new rejecter about each run's writes, once its nodes are registered.
func eachStandInScenario(t *testing.T, newRejecter func() rejecter, judge func(*testing.T, *scenarios.Result)) {
	all, err := scenarios.Load("../standin/testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		t.Run(s.Name, func(t *testing.T) {
			var began time.Time
			reject := newRejecter()
			memory.Intercept(t, func(req *http.Request, server http.RoundTripper) (*http.Response, error) {
				if began.IsZero() {
					began = time.Now()
				}
				if since := time.Since(began); since > 0 && mayBeRejected(req) {
					if code := reject(req, since); code != 0 {
						return rejection(req, code), nil
					}
				}
				return server.RoundTrip(req)
			})
			judge(t, scenarios.Run(t.Context(), s, scenarios.RunOptions{}))
		})
	}
}

func writeOf(req *http.Request) string {
	return req.Header.Get(clients.ActorHeader) + " " + req.Method + " " + req.URL.Path
}

func TestNoWorkIsDroppedWhenAWriteIsRejected(t *testing.T) {
	var rejected int
	eachStandInScenario(t, func() rejecter {
		tried := map[string]bool{}
		return func(req *http.Request, _ time.Duration) int {
			if tried[writeOf(req)] {
				return 0
			}
			tried[writeOf(req)] = true
			rejected++
			return []int{http.StatusForbidden, http.StatusInternalServerError}[rejected%2]
		}
	}, func(t *testing.T, result *scenarios.Result) {
		if result.Verdict != scenarios.Passed {
			t.Error(result.Report(""))
		}
	})
	if rejected < 100 {
		t.Errorf("only %d writes were rejected", rejected)
	}
}

// Each sort of write in turn is rejected for good, so that all that leads up to it still happens.
func TestNothingSpinsOnARejectedWrite(t *testing.T) {
	for _, sort := range []string{"POST", "PATCH", "DELETE", "/binding", "/status"} {
		var tries map[string]int
		eachStandInScenario(t, func() rejecter {
			tries = map[string]int{}
			return func(req *http.Request, since time.Duration) int {
				if !strings.Contains(writeOf(req), sort) {
					return 0
				}
				tries[fmt.Sprintf("%s in minute %.0f", writeOf(req), since.Truncate(time.Minute).Minutes())]++
				return http.StatusInternalServerError
			}
		}, func(t *testing.T, _ *scenarios.Result) {
			for write, n := range tries {
				if n > 150 { // A back-off begins with 14, and several objects may be made at one path.
					t.Errorf("%d tries of %s", n, write)
				}
			}
		})
	}
}
