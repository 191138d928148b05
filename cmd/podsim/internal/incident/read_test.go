package incident_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/incident"
)

func TestEveryFormOfStreamGivesItsPods(t *testing.T) {
	const fields = `"metadata": {"name": %q}, "spec": {"containers": [{"name": "app"}]}, "status": {"message": "\ud83d\ude80 a\/b"}`
	typed := func(name string) string { return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", `+fields+"}", name) }
	bare := func(name string) string { return fmt.Sprintf("{\t"+fields+"}", name) }
	inYAML := func(name string) string {
		return "metadata: {name: " + name + ", labels: {1: 2026-01-02}}\nspec: {containers: [{name: app}]}\nstatus: {message: 🚀 a/b}\n"
	}
	const template = `{"metadata": {"name": "x"}, "spec": {"containers": []}}`
	for form, text := range map[string]string{
		"JSON Lines":       typed("a") + "\n" + typed("b") + "\n",
		"concatenated":     typed("a") + bare("b"),
		"arrays":           "[" + typed("a") + "]\n[\n\t" + bare("b") + ", null]",
		"the API's list":   `{"kind": "PodList", "apiVersion": "v1", "items": [` + bare("a") + "," + bare("b") + "]}",
		"client-go's list": `{"metadata": {}, "items": [` + bare("a") + "," + bare("b") + "]}",
		"only a kind":      "kind: Pod\n" + inYAML("a") + "---\napiVersion: v1\n" + inYAML("b"),
		"watch events":     `{"type": "ADDED", "object": ` + typed("a") + `}{"type": "MODIFIED", "object": ` + typed("b") + "}",
		"separated":        "# saved by hand\n" + typed("a") + "\n---\n" + typed("b"),
		"YAML, then JSON":  "%YAML 1.1\n---\n" + inYAML("a") + "---\n" + bare("b"),
		"JSON, then YAML":  "---\n" + bare("a") + "\n---\n" + inYAML("b"),
		"a list in YAML": "items:\n- " + strings.ReplaceAll(inYAML("a"), "\n", "\n  ") + "\n- " +
			strings.ReplaceAll(inYAML("b"), "\n", "\n  "),
		"beside other kinds": bare("a") + `{"kind": "WidgetList", "items": [` + template +
			`]}{"metadata": {"name": "x"}, "spec": {}}` + bare("b"),
	} {
		pods, err := incident.Read("-", strings.NewReader(text))
		var got string
		for _, pod := range pods {
			got += fmt.Sprintf("%s %s %s;", pod.Kind, pod.Name, pod.Status.Message)
		}
		if want := "Pod a 🚀 a/b;Pod b 🚀 a/b;"; got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", form, got, err, want)
		}
	}
}

func TestAFolderGivesThePodsOfItsFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.json": `{"kind": "Pod", "metadata": {"name": "a"}}`,
		"b.yaml": "{kind: Pod, metadata: {name: b}}", "c.log": "words"} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if pods, err := incident.Read(dir, nil); len(pods) != 2 || err != nil {
		t.Errorf("got %d pods and %v", len(pods), err)
	}
}

func TestErrorsGiveTheLineAndNoValue(t *testing.T) {
	const first = `{"kind": "Pod", "metadata": {"name": "a"}}` + "\n\n"
	const head = "kind: Pod\nmetadata: {name: b}\n"
	large := "large: &large " + strings.Repeat("x", 3<<20) + "\nitems:\n" +
		strings.Repeat("- {kind: Pod, metadata: {name: p}, x: *large}\n", 30)
	for want, text := range map[string]string{
		":5: not valid JSON: invalid character": first + "{\"kind\":\n\"Pod\",\n\"a\" \"CANARY\"}",
		":4: not valid JSON: it is cut short":   first + "{\"kind\":\n\"CANARY",
		":4: this number does not fit spec.": first +
			"{\"kind\": \"Pod\",\n\"spec\": {\"containers\": [{\"env\": [{\"value\": 4242}]}]}\n}",
		":9: this number does not fit spec.": first + "---\n" + head +
			"spec:\n  containers:\n  - env: [{name: a, value: b},\n      {value: 4242}]\n",
		":6: not valid YAML":                     first + "---\n" + head + "spec: a: CANARY\n",
		`:3: not valid YAML: mapping key "kind"`: head + head,
		`:3: the pod has no "metadata.name"`:     first + `{"kind": "Pod"}`,
		":2: this is the output of kubectl describe": "$ k describe po\nName:         web\n" +
			"Namespace:    shop\nContainers:\n  app: CANARY: x\n",
		":1: this is no API object; give":                  "NAME  READY\nweb   0/1\n",
		"line 3 has a tab":                                 "kind: Pod\nmetadata:\n\tname: b\n",
		`:4: the time "noon" is not`:                       head + "status:\n  startTime: noon\n",
		`no pod, only such as apiVersion "v1", kind "pod"`: "apiVersion: v1\nkind: pod\n",
		":1: lists nest past the limit":                    strings.Repeat("[", 50) + strings.Repeat("]", 50),
		":1: the pod is over the limit":                    "&self\n" + head + "spec: *self\n",
		"aliases expand past the limit":                    large,
		":1: the YAML has too many values":                 "[" + strings.Repeat("0,", 3<<20) + "]",
	} {
		_, err := incident.Read("-", strings.NewReader(text))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Contains(got, "CANARY") || strings.Contains(got, "4242") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
