package manifest

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// KustomizationIn returns the path of a folder's kustomization, or "" if it has none.
func KustomizationIn(files inputfs.Files, folder string) string {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if info, err := files.Stat(path.Join(folder, name)); err == nil && !info.IsDir() {
			return path.Join(folder, name)
		}
	}
	return ""
}

func hasKustomizeName(file string) bool {
	name := strings.ToLower(inputfs.Stem(file))
	return name == "kustomization" || name == "kustomizeconfig"
}

// kustomizations tells the files that kustomize reads for its own use from those that hold whole objects.
type kustomizations struct {
	files inputfs.Files
	// covered says of each folder seen whether it, or one above it, has a kustomization.
	covered map[string]bool
	own     map[string]bool
}

func newKustomizations(files inputfs.Files) *kustomizations {
	return &kustomizations{files: files, covered: map[string]bool{}, own: map[string]bool{}}
}

// names reports whether a kustomization beside or above a file names it as a patch, or as another input that is no object.
func (k *kustomizations) names(file string) bool { return k.covers(path.Dir(file)) && k.own[file] }

// isUnusedPatch recognises by their form the patches that kubebuilder writes and leaves commented out.
func (k *kustomizations) isUnusedPatch(file string, roots []*yaml.Node) bool {
	return len(roots) > 0 && k.covers(path.Dir(file)) && !slices.ContainsFunc(roots, func(root *yaml.Node) bool { return !isPatch(root) })
}

func isPatch(root *yaml.Node) bool {
	if root.Kind == yaml.SequenceNode {
		return len(root.Content) > 0 && yamlfile.Text(root.Content[0], "op") != ""
	}
	spec := yamlfile.Lookup(root, "spec")
	return yamlfile.Text(root, "kind") == "CustomResourceDefinition" && (spec == nil || yamlfile.Lookup(spec, "names") == nil)
}

func (k *kustomizations) covers(folder string) bool {
	covered, seen := k.covered[folder]
	if seen {
		return covered
	}
	if parent := path.Dir(folder); parent != folder && path.Base(folder) != ".." {
		covered = k.covers(parent)
	}
	if file := KustomizationIn(k.files, folder); file != "" {
		covered = true
		roots, _ := k.files.Parse(file) // a broken one names nothing, and its patches then give errors of their own
		for _, root := range roots {
			for _, name := range inputsOf(root) {
				k.own[path.Join(folder, name)] = true
			}
		}
	}
	k.covered[folder] = covered
	return covered
}

// inputsOf returns the paths in a kustomization other than those of its resources.
func inputsOf(root *yaml.Node) (names []string) {
	for _, key := range []string{
		"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "configurations", "generators", "transformers",
	} {
		for _, item := range itemsOf(root, key) {
			names = append(names, item.Value, yamlfile.Text(item, "path"))
		}
	}
	for _, generator := range slices.Concat(itemsOf(root, "configMapGenerator"), itemsOf(root, "secretGenerator")) {
		for _, item := range itemsOf(generator, "files") {
			names = append(names, item.Value[strings.Index(item.Value, "=")+1:])
		}
	}
	return names
}

func itemsOf(n *yaml.Node, key string) []*yaml.Node {
	if list := yamlfile.Lookup(n, key); list != nil && list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return nil
}
