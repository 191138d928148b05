package rbac

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// defaultsFile is what a new kube-apiserver serves. The differential test checks that, and with -record writes it.
//
//go:embed defaults.json
var defaultsFile []byte

// Defaults returns the roles and bindings that a cluster starts with, aggregated. The caller must not change them.
var Defaults = sync.OnceValue(func() (all []metav1.Object) {
	var file struct {
		ClusterRoles        []rbacv1.ClusterRole
		ClusterRoleBindings []*rbacv1.ClusterRoleBinding
		Roles               []*rbacv1.Role
		RoleBindings        []*rbacv1.RoleBinding
	}
	if err := json.Unmarshal(defaultsFile, &file); err != nil {
		panic(fmt.Sprintf("reading the default roles: %v", err))
	}
	Aggregate(file.ClusterRoles)
	for i := range file.ClusterRoles {
		all = append(all, &file.ClusterRoles[i])
	}
	for _, o := range file.ClusterRoleBindings {
		all = append(all, o)
	}
	for _, o := range file.Roles {
		all = append(all, o)
	}
	for _, o := range file.RoleBindings {
		all = append(all, o)
	}
	// The file leaves out what all of them have.
	for _, o := range all {
		labels := map[string]string{"kubernetes.io/bootstrapping": "rbac-defaults"}
		for key, value := range o.GetLabels() {
			labels[key] = value
		}
		o.SetLabels(labels)
		o.SetAnnotations(map[string]string{rbacv1.AutoUpdateAnnotationKey: "true"})
	}
	return all
})
