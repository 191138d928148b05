package apiserver_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/cluster/apiserver"
)

const (
	podsPath    = "/api/v1/namespaces/default/pods"
	widgetsPath = "/apis/example.com/v1/namespaces/default/widgets"
)

// write is a request encoded beforehand, so that a benchmark measures the server alone.
type write struct {
	method, path, contentType string
	body                      []byte
}

func (w write) send(server *apiserver.Server) {
	request := must(http.NewRequestWithContext(ctx, w.method, "http://memory"+w.path, bytes.NewReader(w.body)))
	request.Header = http.Header{"Content-Type": {w.contentType}, "Accept": {"application/vnd.kubernetes.protobuf,application/json"}}
	response := must(server.RoundTrip(request))
	defer response.Body.Close()
	if response.StatusCode > http.StatusCreated {
		panic(string(must(io.ReadAll(response.Body))))
	}
}

func podWrite(method, path, name string, step int) write {
	pod := newPod(name)
	pod.APIVersion, pod.Kind = "v1", "Pod"
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning,
		Conditions: []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionTrue}, {Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		},
		ContainerStatuses: []corev1.ContainerStatus{{Name: "app", Image: "app:1", ContainerID: strconv.Itoa(step)}},
	}
	return write{
		method, path, apiruntime.ContentTypeProtobuf, must(apiruntime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), pod)),
	}
}

func patchWrite(path string, patchType types.PatchType, format string, step int) write {
	return write{http.MethodPatch, path, string(patchType), fmt.Appendf(nil, format, step)}
}

// BenchmarkHundredWrites starts a server, and makes 100 writes of one sort to one object.
func BenchmarkHundredWrites(b *testing.B) {
	createPod := podWrite(http.MethodPost, podsPath, "a", 0)
	createWidget := write{http.MethodPost, widgetsPath, apiruntime.ContentTypeJSON, must(json.Marshal(newWidget()))}
	for _, sort := range []struct {
		name   string
		create write
		next   func(step int) write
	}{
		{"pod create", createPod, func(i int) write { return podWrite(http.MethodPost, podsPath, strconv.Itoa(i), i) }},
		{"pod status update", createPod, func(i int) write { return podWrite(http.MethodPut, podsPath+"/a/status", "a", i) }},
		{"pod merge patch", createPod, func(i int) write {
			return patchWrite(podsPath+"/a", types.MergePatchType, `{"metadata":{"annotations":{"n":"%d"}}}`, i)
		}},
		{"pod strategic status patch", createPod, func(i int) write {
			return patchWrite(podsPath+"/a/status", types.StrategicMergePatchType,
				`{"status":{"conditions":[{"type":"Ready","message":"%d"}]}}`, i)
		}},
		{"custom status patch", createWidget, func(i int) write {
			return patchWrite(widgetsPath+"/a/status", types.MergePatchType, `{"status":{"replicas":%d}}`, i)
		}},
		{"custom apply", createWidget, func(i int) write {
			return patchWrite(widgetsPath+"/a?fieldManager=m", types.ApplyYAMLPatchType,
				`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"a"},"spec":{"note":"%d"}}`, i)
		}},
	} {
		writes := []write{sort.create}
		for step := 1; step < 100; step++ {
			writes = append(writes, sort.next(step))
		}
		options := apiserver.Options{Schemas: schemas()}
		b.Run(sort.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				server := apiserver.New(options)
				for _, w := range writes {
					w.send(server)
				}
			}
		})
	}
}

func BenchmarkNew(b *testing.B) {
	options := apiserver.Options{Schemas: schemas()}
	for b.Loop() {
		apiserver.New(options)
	}
}

// BenchmarkWriteAmongPods shows that a write costs the same however many objects there are.
func BenchmarkWriteAmongPods(b *testing.B) {
	for _, pods := range []int{100, 100_000} {
		b.Run(strconv.Itoa(pods), func(b *testing.B) {
			server := apiserver.New(apiserver.Options{})
			before := liveHeap()
			for i := range pods {
				podWrite(http.MethodPost, podsPath, strconv.Itoa(i), 0).send(server)
			}
			size := liveHeap() - before
			writes := [2]write{
				podWrite(http.MethodPut, podsPath+"/0/status", "0", 0), podWrite(http.MethodPut, podsPath+"/0/status", "0", 1),
			}
			for i := 0; b.Loop(); i++ {
				writes[i%2].send(server)
			}
			b.ReportMetric(size/float64(pods), "B/pod")
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
