//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func main() {
	if err := dispatch(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "podsim agent:", err)
		os.Exit(1)
	}
}

func dispatch(args []string) error {
	switch {
	case len(args) == 1 && args[0] == "serve":
		return serve()
	case len(args) == 1 && args[0] == "uncover":
		return setGauges(func(string) bool { return false })
	case len(args) == 1 && args[0] == "network":
		return runNetworkPlugin(os.Getenv, os.Stdin, os.Stdout, askServers)
	case len(args) >= 2 && args[0] == "volume":
		return runVolumeDriver(args[1], args[2:], os.Stdout, askServers)
	}
	return errors.New("usage: serve | uncover | network | volume CALL [ARGS]")
}

func run(name string, args ...string) error {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil { //nolint:noctx // systemd ends the agent and its children.
		return fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, output)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func touch(path string) error { return os.WriteFile(path, nil, 0o600) }
