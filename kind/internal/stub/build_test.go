package stub

import (
	"bytes"
	"context"
	"debug/elf"
	"testing"
)

func TestTheEmbeddedSourcesAreEnoughForAStaticProgram(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	for _, build := range []func(context.Context) ([]byte, error){Build, BuildAgent} {
		program, err := build(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		file, err := elf.NewFile(bytes.NewReader(program))
		if err != nil {
			t.Fatal(err)
		}
		if file.Section(".interp") != nil {
			t.Error("it needs a dynamic loader, which its image does not have")
		}
	}
}
