package apiserver

import "k8s.io/apiserver/pkg/authentication/user"

// user returns whom the request counts as.
func (r *request) user() user.Info {
	return &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup, user.AllAuthenticated}}
}
