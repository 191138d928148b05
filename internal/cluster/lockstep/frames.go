package lockstep

import (
	"encoding/binary"
	"time"

	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

const timeLength = 8

type frame struct {
	kind   podsimlink.Kind
	number uint32
	data   []byte
}

func appendFrame(to []byte, kind podsimlink.Kind, number uint32, data []byte) []byte {
	to = binary.LittleEndian.AppendUint32(append(to, byte(kind)), number)
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(data))), data...)
}

// cutFrame returns false if from does not begin with a whole frame.
func cutFrame(from []byte) (f frame, rest []byte, ok bool) {
	if len(from) < podsimlink.FrameHeader {
		return f, from, false
	}
	end := podsimlink.FrameHeader + int(binary.LittleEndian.Uint32(from[5:]))
	if len(from) < end {
		return f, from, false
	}
	return frame{podsimlink.Kind(from[0]), binary.LittleEndian.Uint32(from[1:]), from[podsimlink.FrameHeader:end]}, from[end:], true
}

func appendTime(to []byte, t time.Time) []byte {
	return binary.LittleEndian.AppendUint64(to, uint64(t.UnixNano()))
}

func timeIn(data []byte) time.Time {
	return time.Unix(0, int64(binary.LittleEndian.Uint64(data)))
}
