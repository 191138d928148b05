package differential

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

// call is a request. The body is sent as JSON, unless the content type is protobuf.
type call struct {
	method, path        string
	contentType, accept string
	body                any
	header              http.Header
}

type answer struct {
	Code int
	Body object
}

// side is one of the two servers, with what a client of it remembers.
type side struct {
	host      string
	transport http.RoundTripper
	// first and latest hold each object as it was first and last seen, by path.
	first, latest map[string]object
	// continued is the token from each collection's last page.
	continued map[string]string
	aliases   map[string]string
	// warnings are those of the last answer.
	warnings []string
}

func newSide(host string, transport http.RoundTripper) *side {
	return &side{
		host: host, transport: transport, first: map[string]object{}, latest: map[string]object{},
		continued: map[string]string{}, aliases: map[string]string{},
	}
}

var (
	scheme = func() *runtime.Scheme {
		s := runtime.NewScheme()
		must(0, clientgoscheme.AddToScheme(s))
		return must(s, metav1.AddMetaToScheme(s))
	}()
	decoder = serializer.NewCodecFactory(scheme).UniversalDeserializer()
)

func (s *side) open(ctx context.Context, c call) *http.Response {
	var data []byte
	if c.body != nil {
		data = must(json.Marshal(c.body))
	}
	if c.contentType == runtime.ContentTypeProtobuf {
		if typed, _, err := decoder.Decode(data, nil, nil); err == nil {
			data = must(runtime.Encode(protobuf.NewSerializer(scheme, scheme), typed))
		} else {
			c.contentType = runtime.ContentTypeJSON
		}
	}
	request := must(http.NewRequestWithContext(ctx, c.method, s.host+c.path, bytes.NewReader(data)))
	request.Header.Set("Content-Type", cmp.Or(c.contentType, runtime.ContentTypeJSON))
	request.Header.Set("Accept", cmp.Or(c.accept, runtime.ContentTypeJSON))
	maps.Copy(request.Header, c.header)
	request.Header.Set("User-Agent", "tester/1")
	return must(s.transport.RoundTrip(request))
}

func (s *side) send(c call) answer {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	response := s.open(ctx, c)
	defer response.Body.Close()
	a, data := answer{Code: response.StatusCode}, must(io.ReadAll(response.Body))
	s.warnings = response.Header.Values("Warning")
	switch contentType := response.Header.Get("Content-Type"); {
	case strings.HasPrefix(contentType, runtime.ContentTypeProtobuf):
		data = must(json.Marshal(must(runtime.Decode(decoder, data))))
	case strings.HasPrefix(contentType, "text/"), a.Code == http.StatusNoContent:
		return a
	}
	must(0, json.Unmarshal(data, &a.Body))
	return a
}

// remember keeps an object that the server showed, for later requests to build on.
func (s *side) remember(path string, obj object) {
	if s.first[path] == nil {
		s.first[path] = obj
	}
	s.latest[path] = obj
}

// watch returns the events of a watch, up to the first about the named object.
func (s *side) watch(path, last string) answer {
	// On a busy machine, etcd can send a new watch its first events without their previous values.
	const attempts = 5
	a := s.watchOnce(path, last)
	for i := 1; i < attempts && strings.Contains(fmt.Sprint(a.Body), "etcd event received with PrevKv=nil"); i++ {
		a = s.watchOnce(path, last)
	}
	return a
}

func (s *side) watchOnce(path, last string) answer {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	response := s.open(ctx, call{method: http.MethodGet, path: path})
	defer response.Body.Close()
	return events(response, last)
}

// events reads a watch to its end, or to the first event about the named object.
func events(response *http.Response, last string) answer {
	var events []any
	for stream := json.NewDecoder(response.Body); ; {
		var event object
		err := stream.Decode(&event)
		if events = append(events, event); err != nil || text(event, "object", "metadata", "name") == last {
			return answer{Code: response.StatusCode, Body: object{"events": events}}
		}
	}
}
