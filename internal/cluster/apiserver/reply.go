package apiserver

import (
	"bytes"
	"io"
	"net/http"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

// reply is an answer still to be encoded, which happens outside the server's lock. It is one of a
// single object, a list, a stream and a finished document.
type reply struct {
	code        int
	object      *wire.Encoded
	list        *metav1.ListMeta
	items       []*store.Version
	stream      io.ReadCloser
	document    []byte
	contentType string
	retryAfter  int32
}

func ok(obj runtime.Object) reply { return reply{code: http.StatusOK, object: wire.Encode(obj)} }

func statusObject(status metav1.Status) *metav1.Status {
	status.TypeMeta = metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}
	return &status
}

// accepted answers a command, such as a binding.
func accepted() reply {
	status := statusObject(metav1.Status{Status: metav1.StatusSuccess, Code: http.StatusCreated})
	return reply{code: http.StatusCreated, object: wire.Encode(status)}
}

func (p reply) response(r *request) *http.Response {
	response := &http.Response{
		StatusCode: p.code, Status: strconv.Itoa(p.code) + " " + http.StatusText(p.code),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: r.http,
		Header: http.Header{}, Body: p.stream, ContentLength: -1,
	}
	if p.stream == nil {
		data := p.encode(r)
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	}
	if p.contentType == "" {
		p.contentType = r.format.ContentType()
	}
	response.Header["Content-Type"] = []string{p.contentType}
	if p.retryAfter > 0 {
		response.Header.Set("Retry-After", strconv.Itoa(int(p.retryAfter)))
	}
	for _, text := range r.warnings {
		const persistent = 299
		if warning, err := utilnet.NewWarningHeader(persistent, "", text); err == nil {
			response.Header.Add("Warning", warning)
		}
	}
	return response
}

func (p reply) encode(r *request) []byte {
	switch {
	case p.object != nil:
		return r.format.Object(p.object)
	case p.list != nil:
		items := make([]*wire.Encoded, len(p.items))
		for i, v := range p.items {
			items[i] = v.As(r.kind).Encoded
		}
		return r.format.List(r.kind.GroupVersion().WithKind(r.kind.ListKind), *p.list, items)
	}
	return p.document
}
