package validate

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const frozen = "field is immutable when `immutable` is set"

var dataPath = field.NewPath("data")

// entries checks the keys of a ConfigMap or a Secret, and returns the size of the values.
func entries[V string | []byte](r *report, path *field.Path, data map[string]V) (size int) {
	for key, value := range data {
		r.invalid(path.Key(key), key, validation.IsConfigMapKey(key)...)
		size += len(value)
	}
	return size
}

func (r *report) frozen(name string, value, before any) {
	if !Equal(value, before) {
		r.forbidden(field.NewPath(name), frozen)
	}
}

func (r *report) configMap(m, old *corev1.ConfigMap) {
	if entries(r, dataPath, m.Data)+entries(r, field.NewPath("binaryData"), m.BinaryData) > corev1.MaxSecretSize {
		r.add(field.TooLong(field.NewPath(""), "", corev1.MaxSecretSize))
	}
	for key := range m.Data {
		if _, both := m.BinaryData[key]; both {
			r.invalid(dataPath.Key(key), key, "duplicate of key present in binaryData")
		}
	}
	if old != nil && ptr.Deref(old.Immutable, false) {
		r.frozen("immutable", m.Immutable, old.Immutable)
		r.frozen("data", m.Data, old.Data)
		r.frozen("binaryData", m.BinaryData, old.BinaryData)
	}
}

func (r *report) secret(s, old *corev1.Secret) {
	if entries(r, dataPath, s.Data) > corev1.MaxSecretSize {
		r.add(field.TooLong(dataPath, "", corev1.MaxSecretSize))
	}
	needs := func(key string) bool {
		_, present := s.Data[key]
		return r.require(dataPath.Key(key), present)
	}
	switch s.Type { //nolint:exhaustive // The other types need nothing.
	case corev1.SecretTypeTLS:
		needs(corev1.TLSCertKey)
		needs(corev1.TLSPrivateKeyKey)
	case corev1.SecretTypeSSHAuth:
		needs(corev1.SSHAuthPrivateKey)
	case corev1.SecretTypeDockerConfigJson:
		if needs(corev1.DockerConfigJsonKey) && !json.Valid(s.Data[corev1.DockerConfigJsonKey]) {
			r.invalid(dataPath.Key(corev1.DockerConfigJsonKey), "<secret contents redacted>", "must be JSON")
		}
	case corev1.SecretTypeServiceAccountToken:
		r.require(metadataPath.Child("annotations").Key(corev1.ServiceAccountNameKey), s.Annotations[corev1.ServiceAccountNameKey] != "")
	}
	if old == nil {
		return
	}
	r.immutable(field.NewPath("type"), s.Type, old.Type)
	if ptr.Deref(old.Immutable, false) {
		r.frozen("immutable", s.Immutable, old.Immutable)
		r.frozen("data", s.Data, old.Data)
	}
}

func (r *report) claimSpec(spec *corev1.PersistentVolumeClaimSpec, path *field.Path) {
	r.require(path.Child("accessModes"), len(spec.AccessModes) > 0)
	for _, mode := range spec.AccessModes {
		oneOf(r, path.Child("accessModes"), mode, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	sizePath := path.Child("resources").Key(string(corev1.ResourceStorage))
	if size, asked := spec.Resources.Requests[corev1.ResourceStorage]; r.require(sizePath, asked) && size.Sign() <= 0 {
		r.invalid(sizePath, size.String(), "must be greater than zero")
	}
}

func (r *report) claim(claim, old *corev1.PersistentVolumeClaim) {
	r.claimSpec(&claim.Spec, specPath)
	if old == nil {
		return
	}
	r.immutable(field.NewPath("volumeMode"), claim.Spec.VolumeMode, old.Spec.VolumeMode)
	allowed := old.Spec
	if allowed.VolumeName == "" {
		allowed.VolumeName = claim.Spec.VolumeName
	}
	if allowed.StorageClassName == nil {
		allowed.StorageClassName = claim.Spec.StorageClassName
	}
	if old.Status.Phase == corev1.ClaimBound {
		allowed.Resources.Requests, allowed.VolumeAttributesClassName = claim.Spec.Resources.Requests, claim.Spec.VolumeAttributesClassName
	}
	if !Equal(&claim.Spec, &allowed) {
		r.forbidden(specPath, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims")
	}
	size := claim.Spec.Resources.Requests.Storage()
	if size.Cmp(*old.Spec.Resources.Requests.Storage()) < 0 && size.Cmp(*old.Status.Capacity.Storage()) <= 0 {
		r.forbidden(specPath.Child("resources", "requests", "storage"), "field can not be less than status.capacity")
	}
}

func (r *report) volume(spec *corev1.PersistentVolumeSpec) {
	r.require(specPath.Child("accessModes"), len(spec.AccessModes) > 0)
	r.require(specPath.Child("capacity"), len(spec.Capacity) > 0)
	r.require(specPath, spec.PersistentVolumeSource != corev1.PersistentVolumeSource{})
}

func (r *report) storageClass(class, old *storagev1.StorageClass) {
	r.require(field.NewPath("provisioner"), class.Provisioner != "")
	if old == nil {
		return
	}
	r.immutable(field.NewPath("volumeBindingMode"), class.VolumeBindingMode, old.VolumeBindingMode)
	for name, same := range map[string]bool{
		"provisioner": class.Provisioner == old.Provisioner, "parameters": Equal(class.Parameters, old.Parameters),
		"reclaimPolicy": ptr.Equal(class.ReclaimPolicy, old.ReclaimPolicy),
	} {
		if !same {
			r.forbidden(field.NewPath(name), "updates to "+name+" are forbidden.")
		}
	}
}
