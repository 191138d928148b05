package faults

import (
	"encoding/json"
	"net/http"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	cbor "k8s.io/apimachinery/pkg/runtime/serializer/cbor/direct"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
	"github.com/podsim/podsim/internal/runspec"
)

// whyNoConflict says why no competing write can fail a call, or returns "" if one can.
func (c call) whyNoConflict() string {
	switch {
	case !c.isWrite() || c.verb == runspec.DeleteCollection:
		return "it writes no single object"
	case !c.happensOnce():
		if version := c.version(); version == "" || version == "0" {
			return "it carries no resourceVersion"
		}
	case c.dryRun:
		return "it is a dry run"
	case c.metadata().Name == "":
		return "its object has no name of its own"
	}
	return ""
}

// happensOnce reports whether a call fails once another has done the same.
func (c call) happensOnce() bool {
	return c.verb == runspec.Create && (c.subresource == "" || c.subresource == "binding")
}

// version returns the resourceVersion that a call requires of its object, if any.
func (c call) version() string {
	var options *metav1.DeleteOptions
	switch {
	case c.verb == runspec.Delete:
		options = decodeBody[metav1.DeleteOptions](c)
	case c.subresource == "eviction":
		options = decodeBody[policyv1.Eviction](c).DeleteOptions
	case types.PatchType(c.mediaType) == types.JSONPatchType:
		return c.patchedVersion("add", "replace", "test")
	default:
		return c.metadata().ResourceVersion
	}
	if options == nil || options.Preconditions == nil || options.Preconditions.ResourceVersion == nil {
		return ""
	}
	return *options.Preconditions.ResourceVersion
}

func (c call) metadata() metav1.ObjectMeta {
	return decodeBody[metav1.PartialObjectMetadata](c).ObjectMeta
}

// patchedVersion returns the resourceVersion that a JSON patch gives in one of some operations, if any.
func (c call) patchedVersion(operations ...string) string {
	var patch []struct {
		Op, Path string
		Value    json.RawMessage
	}
	_ = json.Unmarshal(c.body, &patch) // The server will refuse what is malformed.
	for _, operation := range patch {
		var object metav1.PartialObjectMetadata
		parts := map[string]any{"": &object, "/metadata": &object.ObjectMeta, "/metadata/resourceVersion": &object.ResourceVersion}
		if part, ok := parts[operation.Path]; ok && slices.Contains(operations, operation.Op) {
			_ = json.Unmarshal(operation.Value, part)
		}
		if object.ResourceVersion != "" {
			return object.ResourceVersion
		}
	}
	return ""
}

// decodeBody returns as much of a call's body as decodes. The server will refuse what is malformed.
func decodeBody[T any, P interface {
	*T
	runtime.Object
}](c call) *T {
	into := P(new(T))
	switch c.mediaType {
	case runtime.ContentTypeProtobuf:
		_ = wire.DecodeProtobuf(c.body, into)
	case runtime.ContentTypeCBOR, string(types.ApplyCBORPatchType):
		var fields map[string]any // since the decoder stops at a field that a struct lacks
		_ = cbor.Unmarshal(c.body, &fields)
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into)
	case runtime.ContentTypeYAML, string(types.ApplyYAMLPatchType):
		_ = yaml.Unmarshal(c.body, into)
	default:
		_ = json.Unmarshal(c.body, into)
	}
	return into
}

// lostRace reports whether an answer is the refusal that a competing write brings about.
// For a JSON patch that tests the version, that is a 422.
func (c call) lostRace(resp *http.Response) bool {
	return resp.StatusCode == http.StatusConflict || resp.StatusCode == http.StatusUnprocessableEntity && c.patchedVersion("test") != ""
}
