package wire

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// Format is how a client wants its answer.
type Format struct {
	Protobuf bool
	// MetadataOnly asks for PartialObjectMetadata.
	MetadataOnly bool
}

// Negotiate picks the first format in an Accept header that can be served. Custom resources have
// no protobuf form, though their metadata has.
func Negotiate(accept string, custom bool) (format Format, ok bool) {
	for offer := range strings.SplitSeq(accept, ",") {
		mediaType, parameters, _ := strings.Cut(strings.TrimSpace(offer), ";")
		metadata := strings.Contains(parameters, "as=PartialObjectMetadata") && strings.Contains(parameters, "g=meta.k8s.io")
		if !metadata && strings.Contains(parameters, "as=") {
			continue
		}
		switch mediaType {
		case runtime.ContentTypeProtobuf:
			if metadata || !custom {
				return Format{Protobuf: true, MetadataOnly: metadata}, true
			}
		case runtime.ContentTypeJSON, "application/*", "*/*", "":
			return Format{MetadataOnly: metadata}, true
		}
	}
	return Format{}, false
}

// ContentType is the media type of an object or a list.
func (f Format) ContentType() string {
	if f.Protobuf {
		return runtime.ContentTypeProtobuf
	}
	return runtime.ContentTypeJSON
}

// StreamType is the media type of a watch.
func (f Format) StreamType() string {
	if f.Protobuf {
		return runtime.ContentTypeProtobuf + ";stream=watch"
	}
	return runtime.ContentTypeJSON
}
