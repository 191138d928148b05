package apiserver

import (
	"bytes"
	"fmt"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/validate"
)

// authorizeSigner requires of whoever approves or signs a CertificateSigningRequest that right over its signer.
func (s *Server) authorizeSigner(r *request, obj, old kinds.Object) error {
	before, isRequest := old.(*certificatesv1.CertificateSigningRequest)
	if !isRequest || r.subresource == "" {
		return nil
	}
	verb, status := "approve", obj.(*certificatesv1.CertificateSigningRequest).Status
	if r.subresource == "status" {
		verb = "sign"
		if bytes.Equal(status.Certificate, before.Status.Certificate) && validate.Equal(status.Conditions, before.Status.Conditions) {
			return nil
		}
	}
	signer := before.Spec.SignerName
	domain, _, _ := strings.Cut(signer, "/")
	for _, name := range []string{signer, domain + "/*"} {
		if s.require(r, authorizer.AttributesRecord{
			User: r.user(), Verb: verb, ResourceRequest: true, APIGroup: certificatesv1.GroupName, Resource: "signers", Name: name,
		}) == nil {
			return nil
		}
	}
	return r.forbidden(obj, fmt.Errorf("user not permitted to %s requests with signerName %q", verb, signer))
}
