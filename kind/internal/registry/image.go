package registry

import (
	"archive/tar"
	"bytes"
	"fmt"
	"runtime"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	rootUser     = "0"
	nonRootUser  = "65532"
)

// Images makes images that hold the stub alone.
type Images struct {
	layer   []byte
	layerID digest.Digest
}

// NewImages returns the images of a stub program.
func NewImages(program []byte) *Images {
	layer := tarball(
		file{protocol.Program, 0o755, program},
		file{protocol.Scratch + "/", 0o1777, nil},
	)
	return &Images{layer: layer, layerID: digest.FromBytes(layer)}
}

// Archive returns the image of that name, in the format of `docker save`.
func (i *Images) Archive(name string, root bool) []byte {
	return tarball(
		file{"manifest.json", 0o644, fmt.Appendf(nil, `[{"Config":"config.json","RepoTags":[%q],"Layers":["layer.tar"]}]`, name)},
		file{"config.json", 0o644, i.config(name, root)},
		file{"layer.tar", 0o644, i.layer},
	)
}

// config differs from name to name: of several names for one image, a pod's status may show any.
func (i *Images) config(name string, root bool) []byte {
	user := nonRootUser
	if root {
		user = rootUser
	}
	return fmt.Appendf(nil,
		`{"architecture":%q,"os":"linux","config":{"User":%q,"Labels":{"name":%q}},"rootfs":{"type":"layers","diff_ids":[%q]}}`,
		runtime.GOARCH, user, name, i.layerID)
}

func (i *Images) manifest(name string, root bool) []byte {
	config := i.config(name, root)
	return fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,`+
		`"config":{"mediaType":"application/vnd.oci.image.config.v1+json","digest":%q,"size":%d},`+
		`"layers":[{"mediaType":"application/vnd.oci.image.layer.v1.tar","digest":%q,"size":%d}]}`,
		manifestType, digest.FromBytes(config), len(config), i.layerID, len(i.layer))
}

type file struct {
	name string
	mode int64
	data []byte
}

// tarball ignores errors: a buffer takes every write, and each header is right by construction.
func tarball(files ...file) []byte {
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for _, f := range files {
		_ = writer.WriteHeader(&tar.Header{Name: strings.TrimPrefix(f.name, "/"), Mode: f.mode, Size: int64(len(f.data))})
		_, _ = writer.Write(f.data)
	}
	_ = writer.Close()
	return buffer.Bytes()
}
