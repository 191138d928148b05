package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/podsim/podsim/kind/internal/actor/cue"
)

// direct ignores the proxy settings that a pod's environment may hold.
var direct = &http.Client{Transport: &http.Transport{}}

// performance is one start of a container.
type performance struct {
	url    string
	part   cue.Part
	probes *probes
	due    <-chan time.Time
}

// play acts out the part served at url, and returns the exit code.
func play(url string, terms <-chan os.Signal) (int, error) {
	part, cues, err := fetch(url)
	if err != nil {
		return 0, err
	}
	p := &performance{url: url, part: part, probes: newProbes(part)}
	if err := p.probes.serve(part.ProbePort); err != nil {
		return 0, err
	}
	fmt.Print(part.Logs)
	if err := p.say(part.Message); err != nil {
		return 0, err
	}
	if !part.Held {
		p.due = time.After(part.After)
	}
	var stopped <-chan time.Time
	for {
		var next cue.Cue
		select {
		case next = <-cues:
		case <-p.due:
			next = p.part.Then
		case <-terms:
			if !p.part.OnTerm.Ignore && stopped == nil {
				stopped = time.After(part.OnTerm.After)
			}
		case <-stopped:
			return p.leave(part.OnTerm.Exit)
		}
		if err := p.obey(next); err != nil {
			return 0, err
		}
		if next.Exit != nil {
			if !next.Exit.Killed {
				// With podsim gone, nobody waits for the news.
				_ = p.report(cue.Leaving)
			}
			return p.leave(*next.Exit)
		}
	}
}

// fetch returns the part and the cues that follow it. If podsim goes away, no more cues come.
func fetch(url string) (cue.Part, <-chan cue.Cue, error) {
	var part cue.Part
	response, err := direct.Get(url) //nolint:bodyclose,noctx // The stream lasts as long as the process.
	if err != nil {
		return part, nil, err
	}
	if response.StatusCode != http.StatusOK {
		return part, nil, refusal("asking for a part", response)
	}
	stream := json.NewDecoder(response.Body)
	if err := stream.Decode(&part); err != nil {
		return part, nil, err
	}
	cues := make(chan cue.Cue)
	go func() {
		for {
			var next cue.Cue
			if stream.Decode(&next) != nil {
				return
			}
			cues <- next
		}
	}()
	return part, cues, nil
}

func (p *performance) obey(c cue.Cue) error {
	p.probes.override(c.Probes)
	switch {
	case c.Release:
		p.due = time.After(p.part.After)
	case c.FillDisk:
		// The kubelet takes many seconds to notice, and the script must not end the process first.
		p.part.OnTerm.Ignore, p.part.Then = true, cue.Cue{}
		return fillDisk()
	case c.Starve:
		if err := p.report(cue.Squeeze); err != nil {
			return err
		}
		if err := starveChild(); err != nil {
			return err
		}
		return p.report(cue.Starved)
	}
	return nil
}

func (p *performance) leave(exit cue.Exit) (int, error) {
	return exit.Code, p.say(exit.Message)
}

// say writes the termination message.
func (p *performance) say(message string) error {
	if message == "" {
		return nil
	}
	return os.WriteFile(p.part.MessagePath, []byte(message), 0o600)
}

func (p *performance) report(what string) error {
	response, err := direct.Post(p.url+"/"+what, "", nil) //nolint:noctx // Only a signal ends an actor.
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusal(what, response)
	}
	return nil
}

func refusal(what string, response *http.Response) error {
	why, _ := io.ReadAll(response.Body)
	return fmt.Errorf("%s: podsim answered %s: %s", what, response.Status, why)
}
