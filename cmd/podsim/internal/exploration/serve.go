package exploration

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
)

// A request asks a worker to try one seed.
type request struct {
	Seed  uint64
	Known []string
	// SendSoFar asks for the scenario so far before each step.
	SendSoFar bool
}

// A reply is either the scenario so far, or a worker's result for a request.
type reply struct {
	SoFar string `json:",omitempty"`

	Coverage   explore.Coverage
	Invariant  string
	Finding    *Finding
	Divergence string
	Skipped    string
	Error      string
	// Unusable says that the worker may hold a goroutine that spins, and must be replaced.
	Unusable bool
}

// Serve is a worker: it answers requests until there are no more.
func Serve(ctx context.Context, target *scenarios.Target, options explore.Options, requests io.Reader) error {
	replies := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // what a controller prints must not get among the replies
	var current request
	options.Narrate = func(s *scenarios.Scenario) {
		if !current.SendSoFar {
			return
		}
		if file, err := s.YAML(); err == nil {
			_ = replies.Encode(reply{SoFar: string(file)}) // if the parent is gone, the next reply fails too
		}
	}
	explorer := explore.New(target, options)
	for decoder := json.NewDecoder(requests); ctx.Err() == nil; {
		current = request{}
		if err := decoder.Decode(&current); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := replies.Encode(try(ctx, explorer, current)); err != nil {
			return err
		}
	}
	return nil
}

func try(ctx context.Context, explorer *explore.Explorer, r request) reply {
	outcome, err := explorer.Try(ctx, r.Seed, r.Known)
	answer := reply{
		Coverage: outcome.Coverage, Invariant: outcome.Invariant, Divergence: outcome.Divergence, Skipped: outcome.Skipped,
		Unusable: outcome.Invariant == properties.NoHang,
	}
	if found := outcome.Finding; found != nil {
		var file []byte
		file, err = found.Result.Scenario.YAML()
		answer.Finding = &Finding{
			Invariant: found.Invariant, Name: found.Result.Scenario.Name, Seed: r.Seed,
			Scenario: string(file), Report: found.Result.Report(""), Flaky: found.Flaky,
		}
	}
	if err != nil {
		answer = reply{Error: err.Error()}
	}
	return answer
}
