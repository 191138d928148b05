package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/podsim/podsim/internal/script"
)

// internalErrorCode is the exit code for a fault of podsim's own, which no script is likely to use.
const internalErrorCode = 113

func main() {
	code, err := dispatch(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "podsim stub:", err)
		code = internalErrorCode
	}
	os.Exit(int(code))
}

func dispatch(args []string) (int32, error) {
	switch {
	// The container's own args follow the URL, and mean nothing to the stub.
	case len(args) >= 2 && args[0] == "run":
		terms := make(chan os.Signal, 1)
		signal.Notify(terms, syscall.SIGTERM)
		return run(args[1], terms)
	case len(args) >= 3 && args[0] == "exec":
		return runCommand(args[1], args[2:])
	case len(args) == 2 && args[0] == "hook":
		return runHook(args[1])
	case len(args) == 1 && args[0] == "allocate":
		return 0, allocate()
	case len(args) == 3 && args[0] == "remove":
		return 0, removeContainer(args[1], args[2])
	}
	return 0, errors.New("usage: run URL | exec URL COMMAND... | hook JSON | allocate | remove SOCKET ID")
}

func runHook(encoded string) (int32, error) {
	var hook script.Hook
	if err := json.Unmarshal([]byte(encoded), &hook); err != nil {
		return 0, err
	}
	fmt.Print(hook.Output)
	time.Sleep(hook.Takes)
	return hook.Exit, nil
}
