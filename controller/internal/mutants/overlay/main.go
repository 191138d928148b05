package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"github.com/podsim/podsim/controller/internal/mutants"
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: overlay DIR [PREFIX]")
	}
	if err := run(flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func run(dir, prefix string) error {
	module := os.DirFS(".")
	all, err := mutants.Load(module, prefix)
	if err != nil {
		return err
	}
	files, err := mutants.Overlay(module, all)
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for name, text := range files {
		replace[name] = filepath.Join(dir, strconv.Itoa(len(replace)))
		if err := os.WriteFile(replace[name], []byte(text), 0o600); err != nil {
			return err
		}
	}
	index, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "overlay.json"), index, 0o600)
}
