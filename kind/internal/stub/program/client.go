package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// direct ignores the proxy settings that a pod's environment may hold.
var direct = &http.Client{Transport: &http.Transport{DialContext: dial}}

// dial begins afresh every few seconds. Just after a boot, a connection may be made before the pod network's
// daemon has set up address translation, and would never be answered.
func dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	const attempts, patience = 60, 2 * time.Second
	for range attempts {
		conn, err = (&net.Dialer{Timeout: patience}).DialContext(ctx, network, address)
		if failed := new(net.OpError); !errors.As(err, &failed) || !failed.Timeout() {
			break
		}
	}
	return conn, err
}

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
