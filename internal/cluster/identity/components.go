package identity

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
)

// components holds, for each stand-in, who does its work in a cluster that kubeadm has set up.
var components = map[string]*user.DefaultInfo{
	"scheduler":                {Name: user.KubeScheduler, Groups: []string{user.AllAuthenticated}},
	"node-lifecycle":           Account(metav1.NamespaceSystem, "node-controller"),
	"pod-gc":                   Account(metav1.NamespaceSystem, "pod-garbage-collector"),
	"garbage-collector":        Account(metav1.NamespaceSystem, "generic-garbage-collector"),
	"namespace":                Account(metav1.NamespaceSystem, "namespace-controller"),
	"service-account":          Account(metav1.NamespaceSystem, "service-account-controller"),
	"volume-binder":            Account(metav1.NamespaceSystem, "persistent-volume-binder"),
	"deployment":               Account(metav1.NamespaceSystem, "deployment-controller"),
	"replicaset":               Account(metav1.NamespaceSystem, "replicaset-controller"),
	"replicationcontroller":    Account(metav1.NamespaceSystem, "replication-controller"),
	"daemonset":                Account(metav1.NamespaceSystem, "daemon-set-controller"),
	"cronjob":                  Account(metav1.NamespaceSystem, "cronjob-controller"),
	"statefulset":              Account(metav1.NamespaceSystem, "statefulset-controller"),
	"job":                      Account(metav1.NamespaceSystem, "job-controller"),
	"disruption":               Account(metav1.NamespaceSystem, "disruption-controller"),
	"resource-quota":           Account(metav1.NamespaceSystem, "resourcequota-controller"),
	"role-aggregation":         Account(metav1.NamespaceSystem, "clusterrole-aggregation-controller"),
	"root-ca":                  Account(metav1.NamespaceSystem, "root-ca-cert-publisher"),
	"provisioner":              Account("local-path-storage", "local-path-provisioner-service-account"),
	"resource-claim":           Account(metav1.NamespaceSystem, "resource-claim-controller"),
	"endpoints":                Account(metav1.NamespaceSystem, "endpoint-controller"),
	"endpoint-slice":           Account(metav1.NamespaceSystem, "endpointslice-controller"),
	"endpoint-slice-mirroring": Account(metav1.NamespaceSystem, "endpointslicemirroring-controller"),
}

// Component returns the user that an actor stands in for, or nil. The caller must not change it.
func Component(actor string) *user.DefaultInfo { return components[actor] }

// Kubelet returns the user that a node's kubelet is.
func Kubelet(node string) *user.DefaultInfo {
	return &user.DefaultInfo{Name: "system:node:" + node, Groups: []string{user.NodesGroup, user.AllAuthenticated}}
}
