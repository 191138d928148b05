package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// confused is the exit code for a fault of podsim's own, which no script is likely to use.
const confused = 113

func main() {
	code, err := dispatch(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "podsim actor:", err)
		code = confused
	}
	os.Exit(code)
}

func dispatch(args []string) (int, error) {
	switch {
	// The container's own args follow the URL, and mean nothing to the actor.
	case len(args) >= 2 && args[0] == "run":
		terms := make(chan os.Signal, 1)
		signal.Notify(terms, syscall.SIGTERM)
		return play(args[1], terms)
	case len(args) == 4 && args[0] == "hook":
		fmt.Print(args[3])
		return hook(args[1], args[2])
	case len(args) == 1 && args[0] == "allocate":
		return 0, allocate()
	case len(args) == 3 && args[0] == "forget":
		return 0, forget(args[1], args[2])
	}
	return 0, errors.New("usage: run URL | hook TAKES CODE TEXT | allocate | forget SOCKET ID")
}

func hook(takes, code string) (int, error) {
	duration, err := time.ParseDuration(takes)
	if err != nil {
		return 0, err
	}
	time.Sleep(duration)
	return strconv.Atoi(code)
}
