package syscall

import (
	"internal/podsimlink"
	"internal/stringslite"
)

// podsimMounts is read at the start, since the program may clear its environment.
var podsimMounts, _ = Getenv(podsimlink.MountsVariable)

// podsimPath leads from where a pod has its volumes to podsim's folders. If podsim itself runs in a pod, that hides the real ones.
func podsimPath(path string) string {
	for mounts := podsimMounts; mounts != ""; {
		var from, to string
		from, mounts, _ = stringslite.Cut(mounts, "\n")
		to, mounts, _ = stringslite.Cut(mounts, "\n")
		if rest, below := stringslite.CutPrefix(path, from); below && (rest == "" || rest[0] == '/') {
			return to + rest
		}
	}
	return path
}
