package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/podsim/podsim/internal/explore/explorer"
	"github.com/podsim/podsim/scenarios"
)

// greeting is the line after which a worker prints only replies. A test may have printed others.
const greeting = "podsim worker"

type request struct {
	explorer.Job
	Narrate bool
}

// A response is either the scenario so far, or what came of a request.
type response struct {
	SoFar string `json:",omitempty"`
	explorer.Reply
	Error string
}

// Serve is the other end of a [Process]: it answers requests until there are no more.
func Serve(ctx context.Context, target *scenarios.Target, options explorer.Options, requests io.Reader) error {
	fmt.Println("\n" + greeting)
	responses := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // what a controller prints must not get among the replies
	var current request
	narrate := options.Narrate
	options.Narrate = func(s *scenarios.Scenario) {
		if narrate != nil {
			narrate(s)
		}
		if !current.Narrate {
			return
		}
		if file, err := s.YAML(); err == nil {
			_ = responses.Encode(response{SoFar: string(file)}) // if the parent is gone, the next reply fails too
		}
	}
	e := explorer.New(target, options)
	for decoder := json.NewDecoder(requests); ctx.Err() == nil; {
		current = request{}
		if err := decoder.Decode(&current); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply, err := e.Do(ctx, current.Job)
		answer := response{Reply: reply}
		if err != nil {
			answer = response{Error: err.Error()}
		}
		if err := responses.Encode(answer); err != nil {
			return err
		}
	}
	return nil
}
