package overlay

import (
	"encoding/binary"
	"slices"
	"testing"
)

func words(values ...uint32) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, values)
	return encoded
}

// A program can write anything over its counters. The tests of real programs are in scenarios/internal/programtests.
func TestDamagedCountersAreAnErrorAndNoPanic(t *testing.T) {
	counters := words(0, 3, 1, 0, 1, 0, 1)
	description := slices.Concat(words(61, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 58), []byte("\x03\x01p\x01f\x04f.go"), []byte{3, 1, 2})
	whole := slices.Concat(counters, description, words(0, 28, 28))
	if ids, err := Reached(whole); err != nil || len(ids) != 2 || ids[0] == ids[1] {
		t.Fatalf("got %v and %v, want two ids", ids, err)
	}
	for i := 1; i < len(whole); i++ {
		if ids, err := Reached(whole[i:]); err == nil {
			t.Errorf("without its first %d bytes, it gives %v", i, ids)
		}
		for _, value := range []byte{0, 0x7f, 0xff} {
			damaged := slices.Clone(whole)
			damaged[i] = value
			if ids, _ := Reached(damaged); len(ids) > 3 {
				t.Errorf("with byte %d at %d, it gives %v", value, i, ids)
			}
		}
	}
}
