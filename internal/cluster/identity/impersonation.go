package identity

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// Impersonates reports whether a request asks to count as somebody else's.
func Impersonates(header http.Header) bool {
	for name := range header {
		if strings.HasPrefix(name, "Impersonate-") {
			return true
		}
	}
	return false
}

// Impersonation returns whom the headers ask to be, and what the sender must be allowed for that.
func Impersonation(header http.Header, sender user.Info) (user.Info, []authorizer.AttributesRecord, error) {
	as := &user.DefaultInfo{
		Name: header.Get(authenticationv1.ImpersonateUserHeader), UID: header.Get(authenticationv1.ImpersonateUIDHeader),
		Groups: slices.Clone(header[authenticationv1.ImpersonateGroupHeader]),
	}
	if as.Name == "" {
		return nil, nil, errors.New("requested groups, extras or a UID without impersonating a user")
	}
	var needs []authorizer.AttributesRecord
	need := func(group, resource, subresource, name string) {
		needs = append(needs, authorizer.AttributesRecord{
			User: sender, Verb: "impersonate", ResourceRequest: true,
			APIGroup: group, Resource: resource, Subresource: subresource, Name: name,
		})
	}
	namespace, account, err := serviceaccount.SplitUsername(as.Name)
	if err == nil {
		need("", "serviceaccounts", "", account)
		needs[0].Namespace = namespace
	} else {
		need("", "users", "", as.Name)
	}
	for _, group := range as.Groups {
		need("", "groups", "", group)
	}
	as.Extra = extras(header)
	for _, key := range slices.Sorted(maps.Keys(as.Extra)) {
		for _, value := range as.Extra[key] {
			need(authenticationv1.GroupName, "userextras", key, value)
		}
	}
	if as.UID != "" {
		need(authenticationv1.GroupName, "uids", "", as.UID)
	}
	if account != "" && len(as.Groups) == 0 {
		as.Groups = serviceaccount.MakeGroupNames(namespace)
	}
	switch {
	case slices.Contains(as.Groups, user.AllUnauthenticated):
	case as.Name == user.Anonymous:
		as.Groups = append(as.Groups, user.AllUnauthenticated)
	case !slices.Contains(as.Groups, user.AllAuthenticated):
		as.Groups = append(as.Groups, user.AllAuthenticated)
	}
	return as, needs, nil
}

func extras(header http.Header) map[string][]string {
	all := map[string][]string{}
	for name, values := range header {
		if key, isExtra := strings.CutPrefix(name, authenticationv1.ImpersonateUserExtraHeaderPrefix); isExtra {
			key = strings.ToLower(key)
			if unescaped, err := url.PathUnescape(key); err == nil {
				key = unescaped
			}
			all[key] = values
		}
	}
	return all
}
