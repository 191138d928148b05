package install

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

// LiveCRDs returns paths in the project that hold the same CRDs and nothing else, or nil if there are none.
// A target that names them follows later changes to the API.
func (m *Manifests) LiveCRDs() []string {
	wanted := map[string]manifest.Object{}
	for _, crd := range m.CRDs() {
		wanted[crd.GetName()] = crd
	}
	var files []string
	for _, file := range m.Files {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(file, "/dev/") {
			continue // a pipe can be read only once
		}
		objects, err := manifest.Find(nil, []string{file})
		if err != nil || len(objects) == 0 || slices.ContainsFunc(objects, func(o manifest.Object) bool {
			crd, isWanted := wanted[o.GetName()]
			return !isWanted || !sameCRD(o, crd)
		}) {
			continue
		}
		for _, o := range objects {
			delete(wanted, o.GetName())
		}
		files = append(files, file)
	}
	if len(wanted) > 0 {
		return nil
	}
	if folder := filepath.Dir(files[0]); !slices.Contains(m.From, files[0]) && holdsOnly(folder, files) {
		return []string{folder}
	}
	return files
}

func holdsOnly(folder string, files []string) bool {
	listed, _, err := inputfs.Files{}.List(folder)
	return err == nil && folder != "." && slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(files)))
}

// sameCRD overlooks the labels and annotations that only tools read.
func sameCRD(a, b manifest.Object) bool {
	labels := func(o manifest.Object) map[string]string {
		all := o.GetLabels()
		maps.DeleteFunc(all, func(key, _ string) bool { return strings.HasPrefix(key, "app.kubernetes.io/") })
		return all
	}
	const approval = apiextensionsv1.KubeAPIApprovedAnnotation
	return manifest.IsCRD(a.Unstructured) && reflect.DeepEqual(a.Object["spec"], b.Object["spec"]) &&
		maps.Equal(labels(a), labels(b)) && a.GetAnnotations()[approval] == b.GetAnnotations()[approval]
}
