package main

import (
	"os"

	"github.com/podsim/podsim/cmd/podsim/internal/cli"
)

func main() { os.Exit(cli.Main()) }
