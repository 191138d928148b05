package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Kustomize decodes through JSON, so the case of a key does not matter.
var (
	pathKey = regexp.MustCompile(
		`(?i)^(resources|bases|components|crds|configurations|patchesStrategicMerge|paths?|files|envs?|targetFilePath)$`)
	pluginKey = regexp.MustCompile(`(?i)^(generators|transformers|validators)$`)
	helmKey   = regexp.MustCompile(`(?i)^(helmCharts|helmChartInflationGenerator)$`)
	// remote matches what kustomize downloads or clones, also after a generator's "key=".
	remote = regexp.MustCompile(`(?i)^([^=\n]*=)?(git::|https?:|[a-z]+://|github\.com[/:]|[a-z][a-z0-9-]*@[^/]*[:/])`)
)

// checkLocal refuses a kustomization that needs more than local files and kustomize's built-in plugins.
func checkLocal(file string, data []byte) error {
	roots, err := yamlfile.Parse(file, bytes.NewReader(data))
	for _, root := range roots {
		if err == nil {
			err = checkValue(file, "", root)
		}
	}
	return err
}

func refusal(file string, n *yaml.Node, format string, args ...any) error {
	return &yamlfile.Error{File: file, Line: n.Line,
		Cause: fmt.Sprintf(format, args...) + `; render it yourself, and pipe the result to "podsim init -"`}
}

// checkValue checks the value of a key, or an item of that value.
func checkValue(file, key string, n *yaml.Node) error {
	switch n.Kind {
	case yaml.MappingNode:
		if helmKey.MatchString(key) || yamlfile.Text(n, "kind") == "HelmChartInflationGenerator" {
			return refusal(file, n, "podsim does not run Helm")
		}
		for pair := range slices.Chunk(n.Content, 2) {
			if err := checkValue(file, textOf(pair[0]), pair[1]); err != nil {
				return err
			}
		}
	case yaml.SequenceNode:
		for _, item := range n.Content {
			if err := checkValue(file, key, item); err != nil {
				return err
			}
		}
	default:
		if text := textOf(n); (pathKey.MatchString(key) || pluginKey.MatchString(key)) && remote.MatchString(text) {
			return refusal(file, n, "%q is remote, and podsim fetches nothing", text)
		} else if pluginKey.MatchString(key) && text != "" {
			return checkPlugin(file, n)
		}
	}
	return nil
}

// checkPlugin checks a plugin's configuration, which an entry holds or names.
func checkPlugin(file string, entry *yaml.Node) error {
	text := textOf(entry)
	path := text
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return refusal(file, entry, "podsim takes a plugin's configuration from a file, and %q is a folder", text)
	}
	// Kustomize tries the entry itself first, and then the file.
	contents, _ := os.ReadFile(path) //nolint:gosec // the user's kustomization names it
	inline, _ := yamlfile.Parse(file, strings.NewReader(text))
	named, err := yamlfile.Parse(path, bytes.NewReader(contents))
	if err != nil {
		return err
	}
	if contents == nil && (len(inline) == 0 || inline[0].Kind == yaml.ScalarNode) {
		return &yamlfile.Error{File: file, Line: entry.Line, Cause: fmt.Sprintf("%q is neither a file nor a plugin's configuration", text)}
	}
	for _, root := range slices.Concat(inline, named) {
		if root.Kind == yaml.ScalarNode {
			continue
		}
		if yamlfile.Text(root, "apiVersion") != "builtin" {
			return refusal(file, entry, "podsim runs only kustomize's built-in plugins, and %q is none", yamlfile.Text(root, "kind"))
		}
		if err, refused := errors.AsType[*yamlfile.Error](checkValue(file, "", root)); refused {
			err.File, err.Line = file, entry.Line
			return err
		}
	}
	return nil
}

func textOf(n *yaml.Node) (text string) {
	_ = n.Decode(&text) // what is not text names nothing
	return text
}
