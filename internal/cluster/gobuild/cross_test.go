//go:build toolchains && unix

package gobuild

import (
	"strings"
	"testing"
)

// Nothing here can run these, but the changes to their standard libraries must at least compile and link.
func TestOtherSystemsBuild(t *testing.T) {
	folder := project(t, `""`)
	write(t, folder+"/imports.go", "package main\n\nimport (_ \"crypto/rand\"; _ \"net\"; _ \"os/exec\"; _ \"os/signal\")\n")
	for _, env := range [][]string{{"GOOS=darwin", "GOARCH=arm64"}, {"GOOS=linux", "GOARCH=arm64"}} {
		build, err := prepareVirtual(goCommand{path: "go", dir: folder, env: env}, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		var complaints strings.Builder
		if err := build.run(t.Context(), &complaints, "build", "-cover", "-o", folder+"/program", "."); err != nil {
			t.Errorf("%s: %v\n%s", env, err, &complaints)
		}
	}
}
