package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// direct ignores the proxy settings that a pod's environment may hold.
var direct = &http.Client{Transport: &http.Transport{}}

// fetch returns the Start and the Commands that follow it. If podsim goes away, no more come.
func fetch(url string) (protocol.Start, <-chan protocol.Command, error) {
	var start protocol.Start
	response, err := direct.Get(url) //nolint:bodyclose,noctx // The stream lasts as long as the process.
	if err != nil {
		return start, nil, err
	}
	if response.StatusCode != http.StatusOK {
		return start, nil, refusal("asking for a script", response)
	}
	stream := json.NewDecoder(response.Body)
	if err := stream.Decode(&start); err != nil {
		return start, nil, err
	}
	commands := make(chan protocol.Command)
	go func() {
		for {
			var next protocol.Command
			if stream.Decode(&next) != nil {
				return
			}
			commands <- next
		}
	}()
	return start, commands, nil
}

func post(url, request string) error {
	response, err := direct.Post(url+"/"+request, "", nil) //nolint:noctx // Only a signal ends a stub.
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusal(request, response)
	}
	return nil
}

func refusal(what string, response *http.Response) error {
	why, _ := io.ReadAll(response.Body)
	return fmt.Errorf("%s: podsim answered %s: %s", what, response.Status, why)
}
