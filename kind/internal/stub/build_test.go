package stub

import (
	"bytes"
	"debug/elf"
	"testing"
)

func TestTheEmbeddedSourcesAreEnoughForAStaticProgram(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	program, err := Build(t.Context())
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
