//go:build linux

package main

import (
	"io"
	"net/http"
	"os"
	"time"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const askTimeout = 30 * time.Second

// An asker returns the error with which an attempt to set up a part of a pod is to fail, or nothing.
type asker func(namespace, pod, part string) string

// askServers finds the podsim that scripts the pod. With none, as for the cluster's own pods, nothing fails.
func askServers(namespace, pod, part string) string {
	servers, _ := os.ReadDir(protocol.ServersDir)
	direct := http.Client{Transport: &http.Transport{}, Timeout: askTimeout}
	for _, server := range servers {
		url := "http://" + server.Name() + protocol.SetupPath + "/" + namespace + "/" + pod + "/" + part
		response, err := direct.Post(url, "", nil) //nolint:noctx // The client has a time-out.
		if err != nil {
			continue // That podsim was killed.
		}
		failure, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err == nil && response.StatusCode == http.StatusOK {
			return string(failure)
		}
	}
	return ""
}
