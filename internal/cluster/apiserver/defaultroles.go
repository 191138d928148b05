package apiserver

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/cluster/rbac"
)

// defaultRoles are shared by all servers.
var defaultRoles = sync.OnceValue(func() (all []*store.Version) {
	for _, o := range rbac.Defaults() {
		resource := strings.ToLower(reflect.TypeOf(o).Elem().Name()) + "s"
		all = append(all, initial(kinds.Builtin().Find(rbacv1.SchemeGroupVersion.WithResource(resource)), kinds.Copy(o.(kinds.Object))))
	}
	return all
})

// initial makes an object one that has always been there. It takes no revision and nothing from the seed.
func initial(kind *kinds.Kind, obj kinds.Object) *store.Version {
	obj.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	obj.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(kind.Resource+"/"+obj.GetNamespace()+"/"+obj.GetName())).String()))
	obj.SetCreationTimestamp(metav1.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC))
	return store.Initial(kind, obj)
}

// addDefaultRoles stores them, and what one of them lets be read, before the first request that could tell. Most runs make none.
func (s *Server) addDefaultRoles(r *request) {
	if r.kind.Group == rbacv1.GroupName && !s.hasDefaultRoles {
		s.hasDefaultRoles = true
		s.store.Preload(defaultRoles()...)
	}
	// Servers that leave authentication to the cluster read this.
	if r.kind == kinds.ConfigMap && r.namespace == metav1.NamespaceSystem && !s.hasTrustedCAs {
		s.hasTrustedCAs = true
		s.bootstrap(kinds.ConfigMap, trustedCAs())
	}
}

func trustedCAs() *corev1.ConfigMap {
	authority, _ := identity.UnusedAuthority(rand.NewChaCha8([32]byte{})) // That source cannot fail.
	data := map[string]string{"client-ca-file": string(authority), "requestheader-client-ca-file": string(authority)}
	for _, flag := range identity.FrontProxy {
		data[flag[0]] = `["` + flag[1] + `"]`
	}
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "extension-apiserver-authentication"}, Data: data,
	}
}
