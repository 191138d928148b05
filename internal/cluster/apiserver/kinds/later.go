package kinds

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/release"
)

// laterKinds are served only by later releases. Discovery lists them, so that a controller that looks for one takes the path
// that it would take on a real server, and is then refused.
func laterKinds(r release.Release) (all []*Kind) {
	type lacking = metav1.PartialObjectMetadata
	if r.Has(release.MutatingPolicies) {
		const feature = "MutatingAdmissionPolicies"
		all = append(all,
			extension[lacking](admission, "mutatingadmissionpolicies").named("MutatingAdmissionPolicy").refused(feature),
			extension[lacking](admission, "mutatingadmissionpolicybindings").named("MutatingAdmissionPolicyBinding").refused(feature))
	}
	if r.Has(release.CertificateAndMigrationKinds) {
		const certificates = "certificates.k8s.io/v1"
		all = append(all,
			builtin[lacking](certificates, "clustertrustbundles", 0).named("ClusterTrustBundle").refused("ClusterTrustBundles"),
			builtin[lacking](certificates, "podcertificaterequests", Namespaced).named("PodCertificateRequest").with("status").
				refused("PodCertificateRequests"),
			builtin[lacking](resources, "devicetaintrules", 0).named("DeviceTaintRule").with("status").refused("DeviceTaintRules"),
			builtin[lacking]("storagemigration.k8s.io/v1", "storageversionmigrations", 0).named("StorageVersionMigration").with("status").
				refused("StorageVersionMigrations"))
	}
	return all
}

// ForRelease returns the catalog with the kinds that the release has besides. Each is made once, since servers share it.
func (c *Catalog) ForRelease(r release.Release) *Catalog {
	extended, ok := c.byRelease.Load(r)
	if !ok {
		extended = c
		if later := laterKinds(r); len(later) > 0 {
			extended = newCatalog(slices.Concat(c.kinds, later))
		}
		extended, _ = c.byRelease.LoadOrStore(r, extended)
	}
	return extended.(*Catalog)
}
