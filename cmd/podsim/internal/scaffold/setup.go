package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/install"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/manifest/definition"
)

// setupKinds are the built-in kinds that a controller may need and that every backend can hold, by apiVersion.
var setupKinds = map[string][]string{
	"v1":                              {"Namespace", "ServiceAccount", "ConfigMap", "Secret", "Service"},
	"rbac.authorization.k8s.io/v1":    {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
	"admissionregistration.k8s.io/v1": {"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"},
	"scheduling.k8s.io/v1":            {"PriorityClass"},
	"storage.k8s.io/v1":               {"StorageClass"},
	"networking.k8s.io/v1":            {"IngressClass"},
	"node.k8s.io/v1":                  {"RuntimeClass"},
}

func (d *drafting) canSetUp(o manifest.Object) bool {
	return o.GetName() != "" && (slices.Contains(setupKinds[o.GetAPIVersion()], o.GetKind()) ||
		slices.ContainsFunc(d.crds, func(crd *definition.CRD) bool {
			return crd != d.subject && crd.GroupKind() == manifest.KindOf(o.Object) && len(crd.Problems(o.Object)) == 0
		}))
}

func (d *drafting) chooseSetup() error {
	leftOut := map[string][]string{} // names, by kind
	consider := func(o manifest.Object) {
		switch {
		case manifest.IsCRD(o.Unstructured), o.File == d.sample.File && manifest.KindOf(o.Object) == d.subject.GroupKind():
		case o.GetKind() == "Namespace" && o.GetName() == metav1.NamespaceDefault: // each run has its own in its place
		case d.canSetUp(o) && !strings.Contains(o.GetAnnotations()["helm.sh/hook"], "test"):
			d.setup = append(d.setup, o)
		default:
			leftOut[o.GetKind()] = append(leftOut[o.GetKind()], o.GetName())
		}
	}
	sampleIsInstalled := false
	for _, o := range d.manifests.Objects {
		// A project may itself lie in a folder of examples, so only objects of its own kinds are told by their path.
		isExample := install.IsExample(o) && slices.ContainsFunc(d.manifests.Objects, func(other manifest.Object) bool {
			return other.File == o.File && d.isCustom(other)
		})
		if !isExample {
			consider(o)
			sampleIsInstalled = sampleIsInstalled || o.File == d.sample.File
		}
	}
	// What shares a file with the sample is what it refers to, and goes into its namespace.
	for _, o := range d.examples {
		if o.File == d.sample.File && !sampleIsInstalled && o.GetKind() != "Namespace" {
			o.Unstructured = o.DeepCopy()
			o.SetNamespace("")
			consider(o)
			d.companions = append(d.companions, o)
		}
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(leftOut)) {
		parts = append(parts, fmt.Sprintf("%s %s", kind, strings.Join(leftOut[kind], ", ")))
	}
	if parts != nil {
		d.found("left out", "%s", strings.Join(parts, "; "))
	}
	if slices.ContainsFunc(d.setup, func(o manifest.Object) bool {
		return o.GetKind() == "Secret" && (o.Object["data"] != nil || o.Object["stringData"] != nil)
	}) {
		d.notef("the files hold the values of Secrets; read them before you commit them")
	}
	return nil
}

func (d *drafting) isCustom(o manifest.Object) bool {
	return slices.ContainsFunc(d.crds, func(crd *definition.CRD) bool { return crd.GroupKind() == manifest.KindOf(o.Object) })
}
