package incident

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	corev1 "k8s.io/api/core/v1"
)

const (
	// MaxPods is the most that one scenario is made of.
	MaxPods   = 500
	maxBytes  = 16 << 20
	stdinName = "standard input"
	advice    = "give the output of kubectl get pod -o yaml"
)

// A lineError is a cause and its line in the file being read.
type lineError struct {
	line  int
	cause string
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %s", e.line, e.cause) }

// Read returns the pods in a file, in the files of a folder, or for "-" in stdin. It passes over objects of other
// kinds. Of several versions of one pod, as a watch prints them, it keeps the last.
func Read(file string, stdin io.Reader) ([]*corev1.Pod, error) {
	found := &podSet{places: map[string]int{}}
	var err error
	if file == "-" {
		err = found.read(stdinName, stdin)
	} else {
		err = found.readPath(file)
	}
	switch {
	case err != nil:
		return nil, err
	case len(found.pods) == 0 && found.other != "":
		return nil, fmt.Errorf("%s: it holds no pod, only such as %s; %s", Name(file), found.other, advice)
	case len(found.pods) == 0:
		return nil, fmt.Errorf("%s: it holds no pod; %s", Name(file), advice)
	case len(found.places) > MaxPods:
		return nil, fmt.Errorf("%s: %d pods are over the limit of %d; select fewer", Name(file), len(found.places), MaxPods)
	}
	return found.pods, nil
}

// Name is how messages name a file that is given to Read.
func Name(file string) string {
	if file == "-" {
		return stdinName
	}
	return file
}

func oneFile(name string, data []byte) fs.FS { return fstest.MapFS{name: {Data: data}} }

// A podSet has the last version of each pod. Past the limit it only counts them.
type podSet struct {
	pods   []*corev1.Pod
	places map[string]int
	// other describes an object that was passed over.
	other string
}

func (s *podSet) add(pod *corev1.Pod) {
	identity := fullName(pod) + " " + string(pod.UID)
	i, seen := s.places[identity]
	if !seen {
		i = len(s.places)
		s.places[identity] = i
	}
	if i < len(s.pods) {
		s.pods[i] = pod
	} else if i < MaxPods {
		s.pods = append(s.pods, pod)
	}
}

func (s *podSet) readPath(path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return s.readFile(path)
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			return err
		}
		return s.readFile(filepath.Join(path, name))
	})
}

func (s *podSet) readFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return s.read(name, file)
}

func (s *podSet) read(name string, r io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(text) > maxBytes {
		return fmt.Errorf("%s:1: the file is over the limit of %d MiB", name, maxBytes>>20)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if err := eachDocument(text, func(v value) error { return s.collect(v, "", 0) }); err != nil {
		return fmt.Errorf("%s:%w", name, err)
	}
	return nil
}

// maxNesting allows for a List in an array, of watch events, and more.
const maxNesting = 8

// collect adds the pods in an object, a list, a watch's event or an array of those. Typed clients leave kinds out:
// an item's is then implied by its list's, and any other object is a pod if it has containers.
func (s *podSet) collect(v value, impliedKind string, depth int) error {
	if depth > maxNesting {
		return &lineError{v.line(), fmt.Sprintf("lists nest past the limit of %d levels", maxNesting)}
	}
	switch v.shape() {
	case null:
		return nil
	case scalar:
		return &lineError{v.line(), "this is no API object; " + advice}
	case array:
		return v.eachItem(func(item value) error { return s.collect(item, impliedKind, depth+1) })
	case object:
	}
	fields, err := v.fields("apiVersion", "kind", "items", "type", "object", "spec")
	if err != nil {
		return err
	}
	kind, version := cmp.Or(textOf(fields["kind"]), impliedKind), textOf(fields["apiVersion"])
	switch {
	case fields["items"] != nil && (kind == "" || strings.HasSuffix(kind, "List")):
		return s.collect(fields["items"], strings.TrimSuffix(kind, "List"), depth+1)
	case kind == "" && fields["type"] != nil && fields["object"] != nil:
		return s.collect(fields["object"], "", depth+1)
	case version != "" && version != "v1", kind != "Pod" && (kind != "" || !hasContainers(fields["spec"])):
		s.other = fmt.Sprintf("apiVersion %.60q, kind %.60q", version, kind)
		return nil
	}
	pod := &corev1.Pod{}
	if err := v.decode(pod); err != nil {
		return err
	}
	if pod.Name == "" {
		return &lineError{v.line(), `the pod has no "metadata.name"`}
	}
	pod.APIVersion, pod.Kind = "v1", "Pod"
	s.add(pod)
	return nil
}

func hasContainers(spec value) bool {
	if spec == nil || spec.shape() != object {
		return false
	}
	fields, err := spec.fields("containers")
	return err != nil || fields["containers"] != nil // Decoding it says what is wrong.
}

func textOf(v value) (text string) {
	if v != nil && v.shape() == scalar {
		_ = v.decode(&text) // What is no text names no kind or version.
	}
	return text
}

func fullName(pod *corev1.Pod) string {
	if pod.Namespace == "" {
		return pod.Name
	}
	return pod.Namespace + "/" + pod.Name
}
