package scaffold

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/scenario/manifest"
)

var namespacedKinds = []string{"ServiceAccount", "ConfigMap", "Secret", "Service", "Role", "RoleBinding", "Deployment", "StatefulSet"}

// fillNamespaces does what "kubectl apply --namespace" would. Many charts name their namespace only in role bindings.
func (d *drafting) fillNamespaces() {
	meant := ""
	for _, c := range d.containers {
		for _, o := range d.manifests.Objects {
			binding, _ := bindingOf(o)
			for _, s := range binding.Subjects {
				if c.Workload.GetNamespace() == "" && s.Kind == rbacv1.ServiceAccountKind && s.Name == c.ServiceAccount() {
					meant = cmp.Or(meant, s.Namespace)
				}
			}
		}
	}
	if meant == "" || meant == metav1.NamespaceDefault {
		return
	}
	for _, o := range d.manifests.Objects {
		if o.GetNamespace() == "" && slices.Contains(namespacedKinds, o.GetKind()) {
			o.SetNamespace(meant)
		}
	}
}

// placeSample moves the sample to where a controller that serves one namespace will see it.
func (d *drafting) placeSample(watched string) {
	if d.container == nil {
		return
	}
	switch allowed := d.watchRights(d.container); {
	case len(allowed) == 0:
		d.notef("no role among the manifests lets the account %q watch %s; add one, or remove \"serviceAccount\"",
			d.container.ServiceAccount(), d.subject.Spec.Names.Plural)
	case watched == "" && !slices.Contains(allowed, metav1.NamespaceAll):
		watched = allowed[0]
	}
	if watched == "" || watched == metav1.NamespaceDefault || d.subject.Spec.Scope != apiextensionsv1.NamespaceScoped {
		return
	}
	d.notef("the sample is in the namespace %q, since the controller does not watch all", watched)
	d.sample.SetNamespace(watched)
	for _, o := range d.companions {
		o.SetNamespace(watched)
	}
	if !slices.ContainsFunc(d.setup, func(o manifest.Object) bool { return o.GetKind() == "Namespace" && o.GetName() == watched }) {
		namespace := &unstructured.Unstructured{}
		namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
		namespace.SetName(watched)
		d.setup = append(d.setup, manifest.Object{Unstructured: namespace})
	}
}
