package incident

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/scenarios"
)

const (
	// MaxPods is the most that one scenario is made of.
	MaxPods = 500
	// maxStream is past the limit on a file, so that the reader of files words the refusal.
	maxStream = 32 << 20
	stdinName = "standard input"
)

// Read returns the pods in a file, or for "-" in stdin. It passes over objects of other kinds. Of
// several versions of one pod, as a watch prints them, it keeps the last.
func Read(file string, stdin io.Reader) ([]*corev1.Pod, error) {
	var loader scenarios.Loader
	if file == "-" {
		data, err := io.ReadAll(io.LimitReader(stdin, maxStream))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", stdinName, err)
		}
		file, loader.FS = stdinName, oneFile(stdinName, data)
	}
	objects, err := loader.Manifests(file)
	if err != nil {
		return nil, err
	}
	pods, err := podsAmong(objects)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case len(pods) == 0:
		return nil, fmt.Errorf("%s: it holds no pod; give the output of kubectl get pod -o yaml", file)
	case len(pods) > MaxPods:
		return nil, fmt.Errorf("%s: %d pods are over the limit of %d; select fewer", file, len(pods), MaxPods)
	}
	return pods, nil
}

// Name is how messages name a file that is given to Read.
func Name(file string) string {
	if file == "-" {
		return stdinName
	}
	return file
}

func oneFile(name string, data []byte) fs.FS { return fstest.MapFS{name: {Data: data}} }

func podsAmong(objects []*unstructured.Unstructured) (pods []*corev1.Pod, _ error) {
	places := map[string]int{}
	for _, object := range objects {
		if object.GetKind() != "Pod" || object.GetAPIVersion() != "v1" {
			continue
		}
		pod := &corev1.Pod{}
		data, err := json.Marshal(object.Object)
		if err == nil {
			err = json.Unmarshal(data, pod)
		}
		if err != nil {
			return nil, fmt.Errorf("pod %q: %w", object.GetName(), err)
		}
		identity := fullName(pod) + " " + string(pod.UID)
		if i, seen := places[identity]; seen {
			pods[i] = pod
		} else {
			places[identity], pods = len(pods), append(pods, pod)
		}
	}
	return pods, nil
}

func fullName(pod *corev1.Pod) string {
	if pod.Namespace == "" {
		return pod.Name
	}
	return pod.Namespace + "/" + pod.Name
}
