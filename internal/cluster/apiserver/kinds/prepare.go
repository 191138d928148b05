package kinds

import (
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/apiserver/validate"
)

// Now is the time as precisely as objects store it.
func Now() metav1.Time { return metav1.NewTime(time.Now().Truncate(time.Second)) }

func prepareCreate(obj Object) {
	switch o := obj.(type) {
	case *corev1.LimitRange: // the one kind that needs no name
		if o.Name == "" {
			o.Name = string(uuid.NewUUID())
		}
	case *corev1.Pod:
		prepareNewPod(o)
	case *corev1.Namespace:
		o.Status.Phase = corev1.NamespaceActive
		if !slices.Contains(o.Spec.Finalizers, corev1.FinalizerKubernetes) {
			o.Spec.Finalizers = append(o.Spec.Finalizers, corev1.FinalizerKubernetes)
		}
	case *corev1.PersistentVolume:
		o.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending, LastPhaseTransitionTime: new(Now())}
	case *corev1.PersistentVolumeClaim:
		mirrorDataSource(&o.Spec)
	case *corev1.ServiceAccount:
		keepSecretNames(o)
	case *batchv1.Job:
		generateSelector(o)
	case *appsv1.DaemonSet:
		if o.Annotations[appsv1.DeprecatedTemplateGeneration] == "0" {
			metav1.SetMetaDataAnnotation(&o.ObjectMeta, appsv1.DeprecatedTemplateGeneration, "1")
		}
	case *apiextensionsv1.CustomResourceDefinition:
		noteStorageVersion(o)
	}
}

func prepareUpdate(obj, old Object, subresource string) {
	switch o := obj.(type) {
	case *corev1.Pod:
		preparePodUpdate(o, old.(*corev1.Pod), subresource)
	case *corev1.Namespace:
		if subresource != "finalize" {
			o.Spec.Finalizers = old.(*corev1.Namespace).Spec.Finalizers
		}
	case *corev1.PersistentVolumeClaim:
		mirrorDataSource(&o.Spec)
	case *corev1.ServiceAccount:
		keepSecretNames(o)
	case *appsv1.DaemonSet:
		countTemplates(o, old.(*appsv1.DaemonSet))
	case *certificatesv1.CertificateSigningRequest:
		o.Spec = old.(*certificatesv1.CertificateSigningRequest).Spec
	}
}

// followSpec makes the few changes to a status that a change of spec brings.
func followSpec(obj Object) {
	switch o := obj.(type) {
	case *apiextensionsv1.CustomResourceDefinition:
		noteStorageVersion(o)
	case *corev1.Service:
		if o.Spec.Type != corev1.ServiceTypeLoadBalancer {
			o.Status.LoadBalancer = corev1.LoadBalancerStatus{}
		}
	}
}

func prepareStatus(obj, old Object, subresource string) {
	switch o := obj.(type) {
	case *corev1.Pod:
		preparePodStatus(o, old.(*corev1.Pod))
	case *appsv1.Deployment:
		o.Labels = old.GetLabels()
	case *appsv1.DaemonSet:
		countTemplates(o, old.(*appsv1.DaemonSet))
	case *corev1.PersistentVolume:
		stampPhase(&o.Status, &old.(*corev1.PersistentVolume).Status)
	case *certificatesv1.CertificateSigningRequest:
		prepareSigningStatus(&o.Status, &old.(*certificatesv1.CertificateSigningRequest).Status, subresource)
	}
}

// desiredMetadataChanged knows the kinds whose generation counts a part of the metadata.
func desiredMetadataChanged(obj, old Object) bool {
	switch obj.(type) {
	case *appsv1.Deployment:
		return !maps.Equal(obj.GetAnnotations(), old.GetAnnotations())
	case *discoveryv1.EndpointSlice:
		return !maps.Equal(obj.GetLabels(), old.GetLabels())
	}
	return false
}

// generateSelector ties a Job to its own pods by its UID.
func generateSelector(job *batchv1.Job) {
	if ptr.Deref(job.Spec.ManualSelector, false) {
		return
	}
	template := &job.Spec.Template.ObjectMeta
	for label, value := range map[string]string{
		"job-name": job.Name, batchv1.JobNameLabel: job.Name,
		"controller-uid": string(job.UID), batchv1.ControllerUidLabel: string(job.UID),
	} {
		if !metav1.HasLabel(*template, label) {
			metav1.SetMetaDataLabel(template, label, value)
		}
	}
	if job.Spec.Selector == nil {
		job.Spec.Selector = &metav1.LabelSelector{}
	}
	if _, chosen := job.Spec.Selector.MatchLabels[batchv1.ControllerUidLabel]; !chosen {
		metav1.AddLabelToSelector(job.Spec.Selector, batchv1.ControllerUidLabel, string(job.UID))
	}
}

func countTemplates(set, old *appsv1.DaemonSet) {
	generation, _ := strconv.Atoi(old.Annotations[appsv1.DeprecatedTemplateGeneration])
	if !validate.Equal(&set.Spec.Template, &old.Spec.Template) {
		generation++
	}
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, appsv1.DeprecatedTemplateGeneration, strconv.Itoa(generation))
}

func mirrorDataSource(spec *corev1.PersistentVolumeClaimSpec) {
	switch source, ref := spec.DataSource, spec.DataSourceRef; {
	case source != nil && ref == nil:
		spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	case source == nil && ref != nil && ptr.Deref(ref.Namespace, "") == "":
		spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func keepSecretNames(account *corev1.ServiceAccount) {
	for i, secret := range account.Secrets {
		account.Secrets[i] = corev1.ObjectReference{Name: secret.Name}
	}
}

func stampPhase(status, old *corev1.PersistentVolumeStatus) {
	switch {
	case status.Phase == old.Phase && status.LastPhaseTransitionTime == nil:
		status.LastPhaseTransitionTime = old.LastPhaseTransitionTime
	case status.Phase != old.Phase &&
		(status.LastPhaseTransitionTime == nil || status.LastPhaseTransitionTime.Equal(old.LastPhaseTransitionTime)):
		status.LastPhaseTransitionTime = new(Now())
	}
}

// prepareSigningStatus leaves the verdict to the approval subresource, and the certificate to status.
func prepareSigningStatus(status, old *certificatesv1.CertificateSigningRequestStatus, subresource string) {
	isVerdict := func(c certificatesv1.CertificateSigningRequestCondition) bool {
		return c.Type == certificatesv1.CertificateApproved || c.Type == certificatesv1.CertificateDenied
	}
	if subresource == "approval" {
		status.Certificate = old.Certificate
	} else {
		verdicts := slices.DeleteFunc(slices.Clone(old.Conditions), func(c certificatesv1.CertificateSigningRequestCondition) bool {
			return !isVerdict(c)
		})
		status.Conditions = slices.Concat(verdicts, slices.DeleteFunc(status.Conditions, isVerdict))
	}
	for i := range status.Conditions {
		c := &status.Conditions[i]
		if c.LastUpdateTime.IsZero() {
			c.LastUpdateTime = Now()
		}
		if c.LastTransitionTime.IsZero() {
			c.LastTransitionTime = Now()
		}
	}
}

func noteStorageVersion(crd *apiextensionsv1.CustomResourceDefinition) {
	for _, v := range crd.Spec.Versions {
		if v.Storage && !slices.Contains(crd.Status.StoredVersions, v.Name) {
			crd.Status.StoredVersions = append(slices.Clip(crd.Status.StoredVersions), v.Name)
		}
	}
}
