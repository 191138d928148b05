package app

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/podsim/podsim/controller/devworkspace"
)

func TestBadCommandLinesAreRefused(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for line, want := range map[string]string{
		"--controllers=nope":                      `no controller "nope"; there are devworkspace, memberset, taskrun, workspace`,
		"--controllers=":                          "names none",
		"--devworkspace.progressTimeout=5minutes": `invalid argument "5minutes"`,
		"--devworkspace.storageSize=big":          `invalid argument "big"`,
		"--memberset.interval=0s":                 "the settings of memberset",
		"--workers=0":                             "at least 1",
		"--controllers=taskrun":                   "--kubeconfig is needed",
		"--kubeconfig=no-such-file":               "no-such-file",
		"manifests":                               "--image is needed",
		"manifests --image=x --namespace=A_B":     `--namespace "A_B"`,
	} {
		var stderr bytes.Buffer
		if status := Run(t.Context(), strings.Fields(line), io.Discard, &stderr); status != 1 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: got status %d and %q, want 1 and %q", line, status, &stderr, want)
		}
	}
}

func TestFlagsReachTheConfiguration(t *testing.T) {
	config, flags := devworkspace.DefaultConfig(), pflag.NewFlagSet("", pflag.ContinueOnError)
	bindConfig(flags, "dw", &config)
	if err := flags.Parse([]string{"--dw.progressTimeout=90s", "--dw.ignoredReasons=A,B", "--dw.storageSize=5Gi"}); err != nil {
		t.Fatal(err)
	}
	if config.ProgressTimeout.Duration != 90*time.Second || !slices.Equal(config.IgnoredReasons, []string{"A", "B"}) ||
		config.StorageSize.String() != "5Gi" || config.HealthRetry != devworkspace.DefaultConfig().HealthRetry {
		t.Errorf("got %+v", config)
	}
}

func TestManifestsHoldOnlyTheChosenControllers(t *testing.T) {
	const image = `odd: "image" #1`
	objects, err := manifests(t.Context(), "--controllers=memberset", "--image="+image, "--namespace=123")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range objects {
		got = append(got, o.GetKind()+" "+o.GetNamespace()+"/"+o.GetName())
		if containers, ok, _ := unstructured.NestedSlice(o.Object, "spec", "template", "spec", "containers"); ok {
			if got := containers[0].(map[string]any)["image"]; got != image {
				t.Errorf("the image is %q, want %q", got, image)
			}
		}
	}
	want := []string{
		"CustomResourceDefinition /membersets.podsim.test", "ClusterRole /podsim-memberset", "Namespace /123",
		"ServiceAccount 123/podsim-memberset", "ClusterRoleBinding /podsim-memberset", "Role 123/podsim-memberset-election",
		"RoleBinding 123/podsim-memberset-election", "Deployment 123/podsim-memberset", "Service 123/podsim-memberset-metrics",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func manifests(ctx context.Context, args ...string) ([]*unstructured.Unstructured, error) {
	var stdout, stderr bytes.Buffer
	if Run(ctx, append([]string{"manifests"}, args...), &stdout, &stderr) != 0 {
		return nil, errors.New(stderr.String())
	}
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(&stdout); ; {
		o := &unstructured.Unstructured{}
		if err := decoder.Decode(o); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
}
