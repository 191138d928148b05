//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	// chainedConfig sorts first, which makes it the one that the runtime uses.
	chainedConfig = "00-podsim.conflist"
	// pluginFailed is among the codes that CNI leaves to plugins.
	pluginFailed = 100
)

// chainNetworkPlugin keeps a copy of the network's configuration, with the agent as its last plugin. The original is left
// to whoever writes it: kindnetd does so again when a node's range of addresses changes.
func chainNetworkPlugin(dir string) error {
	own := filepath.Join(dir, chainedConfig)
	originals, _ := filepath.Glob(filepath.Join(dir, "*.conflist"))
	if originals = slices.DeleteFunc(originals, func(path string) bool { return path == own }); len(originals) == 0 {
		return os.RemoveAll(own)
	}
	text, err := os.ReadFile(originals[0])
	if err != nil {
		return err
	}
	var config map[string]any
	if err := json.Unmarshal(text, &config); err != nil {
		return err
	}
	plugins, _ := config["plugins"].([]any)
	config["plugins"] = append(plugins, map[string]string{"type": protocol.NetworkPlugin})
	if text, err = json.Marshal(config); err != nil {
		return err
	}
	if now, _ := os.ReadFile(own); bytes.Equal(now, text) { //nolint:gosec // It is the agent's own.
		return nil
	}
	if err := os.WriteFile(own+".next", text, 0o600); err != nil { //nolint:gosec // It is the agent's own.
		return err
	}
	return os.Rename(own+".next", own)
}

// runNetworkPlugin passes on what the plugins before it have made, unless the pod's script says to fail.
func runNetworkPlugin(getenv func(string) string, stdin io.Reader, stdout io.Writer, ask asker) error {
	var config struct {
		Version  string          `json:"cniVersion"`
		Previous json.RawMessage `json:"prevResult"`
	}
	if err := json.NewDecoder(stdin).Decode(&config); err != nil {
		return err
	}
	answer := json.NewEncoder(stdout)
	switch getenv("CNI_COMMAND") {
	case "VERSION":
		return answer.Encode(map[string]any{"cniVersion": config.Version, "supportedVersions": []string{config.Version}})
	case "ADD":
		args := map[string]string{}
		for arg := range strings.SplitSeq(getenv("CNI_ARGS"), ";") {
			name, value, _ := strings.Cut(arg, "=")
			args[name] = value
		}
		if failure := ask(args["K8S_POD_NAMESPACE"], args["K8S_POD_NAME"], "sandbox"); failure != "" {
			err := answer.Encode(map[string]any{"cniVersion": config.Version, "code": pluginFailed, "msg": failure})
			return errors.Join(errors.New(failure), err)
		}
		return answer.Encode(config.Previous)
	}
	return nil
}
