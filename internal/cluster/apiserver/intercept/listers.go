package intercept

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/client-go/kubernetes"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

// The library reads through listers, and asks a client about a namespace that its lister lacks. These read the store.

func (h Host) matcher() *matching.Matcher {
	return matching.NewMatcher(namespaceLister{store: h.Store}, emptyClient{})
}

type namespaceLister struct {
	corelisters.NamespaceLister
	store *store.Store
}

func (l namespaceLister) Get(name string) (*corev1.Namespace, error) {
	if v := l.store.Get(kinds.Namespace, "", name); v != nil {
		return v.Object.(*corev1.Namespace), nil
	}
	return nil, apierrors.NewNotFound(kinds.Namespace.GroupResource(), name)
}

type (
	emptyClient  struct{ kubernetes.Interface }
	emptyCore    struct{ coreclient.CoreV1Interface }
	noNamespaces struct{ coreclient.NamespaceInterface }
)

func (emptyClient) CoreV1() coreclient.CoreV1Interface      { return emptyCore{} }
func (emptyCore) Namespaces() coreclient.NamespaceInterface { return noNamespaces{} }

func (noNamespaces) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.Namespace, error) {
	return nil, apierrors.NewNotFound(kinds.Namespace.GroupResource(), name)
}

// parameters are the objects of a policy's paramKind.
type parameters struct {
	host      Host
	kind      *kinds.Kind
	namespace string
}

type synced struct{ cache.SharedIndexInformer }

func (synced) HasSynced() bool { return true }

func (p parameters) Informer() cache.SharedIndexInformer { return synced{} }
func (p parameters) Lister() cache.GenericLister         { return p }

func (p parameters) ByNamespace(namespace string) cache.GenericNamespaceLister {
	p.namespace = namespace
	return p
}

func (p parameters) Get(name string) (runtime.Object, error) {
	v := p.host.Store.Get(p.kind, p.namespace, name)
	if v == nil {
		return nil, apierrors.NewNotFound(p.kind.GroupResource(), name)
	}
	shown, err := p.host.Recall(v, p.kind)
	if err != nil {
		return nil, err
	}
	return shown.Object, nil
}

func (p parameters) List(selector labels.Selector) (selected []runtime.Object, err error) {
	for _, v := range p.host.Store.List(p.kind, p.namespace) {
		if v, err = p.host.Recall(v, p.kind); err != nil {
			return nil, err
		}
		if selector.Matches(labels.Set(v.Object.GetLabels())) {
			selected = append(selected, v.Object)
		}
	}
	return selected, nil
}
