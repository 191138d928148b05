package differential

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/webhooks"
)

// hookServer serves the webhooks of both sides, on loopback. The first part of a path says what the webhook does.
type hookServer struct {
	*httptest.Server

	// colorBlind makes the conversion of an ultraviolet Gadget fail.
	colorBlind atomic.Bool

	mu sync.Mutex
	// pair is that of the running test, if it compares reviews.
	pair    *pair
	reviews map[*side][]any
}

const memoryHeader = "X-From-Memory"

var hooks *hookServer

func startHookServer() *hookServer {
	h := &hookServer{}
	h.Server = httptest.NewUnstartedServer(h)
	h.Config.ErrorLog = log.New(io.Discard, "", 0)
	h.StartTLS()
	return h
}

func (h *hookServer) clientConfig(path string) object {
	return object{"url": h.URL + path, "caBundle": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h.Certificate().Raw})}
}

func (h *hookServer) Await(_ string, calls func()) { calls() }

func (h *hookServer) Call(_ webhooks.Callee, req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set(memoryHeader, "yes")
	return h.Client().Transport.RoundTrip(req)
}

func (h *hookServer) follow(p *pair) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pair, h.reviews = p, map[*side][]any{}
}

// take returns the admission reviews that a side has sent since the last time.
func (h *hookServer) take(s *side) []any {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer delete(h.reviews, s)
	return h.reviews[s]
}

func (h *hookServer) record(r *http.Request, review object) *side {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pair == nil {
		return nil
	}
	s := h.pair.real
	if r.Header.Get(memoryHeader) != "" {
		s = h.pair.memory
	}
	h.reviews[s] = append(h.reviews[s], merged(review, object{
		"url": r.URL.String(), "request": object{"uid": nil},
		"headers": object{"accept": r.Header.Get("Accept"), "type": r.Header.Get("Content-Type"), "agent": r.UserAgent()},
	}))
	return s
}

func (h *hookServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review object
	must(0, json.Unmarshal(must(io.ReadAll(r.Body)), &review))
	request := review["request"].(object)
	behaviour, argument, _ := strings.Cut(r.URL.Path[1:], "/")
	var response object
	if behaviour == "convert" {
		response = h.convert(request)
	} else {
		from := h.record(r, review)
		if behaviour == "obey" {
			behaviour, argument, _ = strings.Cut(text(request, "object", "metadata", "annotations", argument), " ")
		}
		if breakDown(w, r, behaviour) {
			return
		}
		response = admit(from, request, behaviour, argument)
	}
	w.Header().Set("Content-Type", "application/json")
	review["request"], review["response"] = nil, merged(object{"uid": request["uid"]}, response)
	_ = json.NewEncoder(w).Encode(review) // The caller may have given up.
}

// breakDown reports whether the behaviour is one that gives no review back.
func breakDown(w http.ResponseWriter, r *http.Request, behaviour string) bool {
	switch behaviour {
	case "down":
		panic(http.ErrAbortHandler)
	case "hang":
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case "missing":
		http.NotFound(w, r)
	case "crash":
		http.Error(w, "oh no", http.StatusInternalServerError)
	case "garbage":
		_, _ = io.WriteString(w, "garbage")
	default:
		return false
	}
	return true
}

func admit(from *side, request object, behaviour, argument string) object {
	obj, _ := request["object"].(object)
	switch behaviour {
	case "deny":
		return object{"allowed": false, "status": object{"message": "not today"}, "warnings": []string{"hook: denying"}}
	case "answer":
		return parse(argument)
	case "patch":
		return patching(argument)
	case "four":
		return patching(`[{"op": "add", "path": "/spec", "value": {"replicas": 4}}]`)
	case "trail":
		return setting(obj, "annotations", "trail", text(obj, "metadata", "annotations", "trail")+argument)
	case "label":
		return setting(obj, "labels", argument, "yes")
	case "mirror":
		return setting(obj, "annotations", "mirror", "of "+text(obj, "metadata", "labels", argument))
	case "sidecar":
		if containers, _, _ := unstructured.NestedSlice(obj, "spec", "containers"); len(containers) == 1 {
			return patching(`[{"op": "add", "path": "/spec/containers/-", "value": {"name": "injected", "image": "proxy"}}]`)
		}
	case "picky":
		if text(obj, "metadata", "labels", "tier") == "db" || text(request, "oldObject", "metadata", "annotations", "note") == "two" {
			return object{"allowed": false, "status": object{"message": "picky", "code": http.StatusForbidden, "reason": "Forbidden"}}
		}
		return object{"allowed": true, "warnings": []string{"hook: " + text(request, "operation")}}
	case "read":
		settings := from.send(get("/api/v1/namespaces/" + text(request, "namespace") + "/configmaps/settings"))
		return setting(obj, "annotations", "read", text(settings.Body, "data", "value"))
	case "meddle":
		// It writes to the object that it is asked about, once for each value of the annotation.
		round := text(obj, "metadata", "annotations", "meddle")
		if request["operation"] == "DELETE" {
			round = "deletion"
		}
		if round != "" && round != text(request, "oldObject", "data", "meddled") && round != text(obj, "data", "meddled") {
			from.send(patch("/api/v1/namespaces/"+text(request, "namespace")+"/configmaps/"+text(request, "name"),
				object{"data": object{"meddled": round}, "metadata": object{"annotations": object{"meddle": nil}}}))
		}
	}
	return object{"allowed": true}
}

func patching(operations string) object {
	return object{"allowed": true, "patchType": "JSONPatch", "patch": []byte(operations)}
}

// setting answers with a patch that sets a label or an annotation.
func setting(obj object, field, key, value string) object {
	if obj == nil {
		return object{"allowed": true}
	}
	all, _, _ := unstructured.NestedMap(obj, "metadata", field)
	all = merged(object{}, all, object{key: value})
	return patching(string(must(json.Marshal([]object{{"op": "add", "path": "/metadata/" + field, "value": all}}))))
}

// convert turns Gadgets, whose color in v1 is their paint in v2. Some colors make it misbehave.
func (h *hookServer) convert(request object) object {
	from, to := "color", "paint"
	if request["desiredAPIVersion"] == "example.com/v1" {
		from, to = to, from
	}
	var converted []object
	for _, item := range request["objects"].([]any) {
		obj := merged(item.(object), object{"apiVersion": request["desiredAPIVersion"]})
		if spec, ok := obj["spec"].(object); ok && spec[from] != nil {
			obj = merged(obj, object{"spec": object{to: spec[from], from: nil}})
		}
		if obj["spec"] != nil {
			obj = merged(obj, parse("spec: {modern: null}"))
		}
		color := text(item.(object), "spec", from)
		if color == "unknown" || color == "ultraviolet" && h.colorBlind.Load() {
			return object{"result": object{"status": "Failure", "message": "no such " + from}}
		}
		switch color {
		case "renamed":
			obj = merged(obj, named("other"))
		case "labelled":
			obj = merged(obj, metadata(object{"labels": object{"as": to}, "finalizers": []string{"example.com/ignored"}}))
		case "mislabelled":
			obj = merged(obj, metadata(object{"labels": object{"as": "not valid"}}))
		case "untidy":
			obj = merged(obj, parse("spec: {unknown: 1, replicas: null}"))
		case "dropped":
			continue
		}
		converted = append(converted, obj)
	}
	return object{"result": object{"status": "Success"}, "convertedObjects": converted}
}
