package quota

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

const (
	countPrefix     = "count/"
	perStorageClass = ".storageclass.storage.k8s.io/"
	perDeviceClass  = corev1.ResourceClaimsPerClass
)

var (
	pods         = corev1.Resource("pods")
	claims       = corev1.Resource("persistentvolumeclaims")
	services     = corev1.Resource("services")
	deviceClaims = resourcev1.Resource("resourceclaims")
)

// UserOf returns the objects that use up an entry of a quota. It returns false if nothing does.
func UserOf(name corev1.ResourceName) (schema.GroupResource, bool) {
	text := string(name)
	if counted, counts := strings.CutPrefix(text, countPrefix); counts {
		users := schema.ParseGroupResource(counted)
		return users, users.Resource != "events" || users.Group != "" && users.Group != "events.k8s.io"
	}
	if _, measure, perClass := strings.Cut(text, perStorageClass); perClass {
		return claims, measure == "persistentvolumeclaims" || measure == "requests.storage"
	}
	switch text {
	case "configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets", "services":
		return corev1.Resource(text), true
	case "services.loadbalancers", "services.nodeports":
		return services, true
	case "requests.storage":
		return claims, true
	}
	if strings.HasSuffix(text, perDeviceClass) {
		return deviceClaims, true
	}
	return pods, measuresPods(text)
}

// usage returns what an object of the resource counts for, under every name that a quota may give it.
func usage(users schema.GroupResource, obj metav1.Object) corev1.ResourceList {
	used := corev1.ResourceList{corev1.ResourceName(countPrefix + users.String()): number(1)}
	if pod, isPod := obj.(*corev1.Pod); isPod {
		addPod(used, pod)
		return used
	}
	if users.Group == "" { // Some kinds can be counted without the prefix.
		if named, known := UserOf(corev1.ResourceName(users.Resource)); known && named == users {
			used[corev1.ResourceName(users.Resource)] = number(1)
		}
	}
	switch o := obj.(type) {
	case *corev1.PersistentVolumeClaim:
		addClaim(used, o)
	case *corev1.Service:
		addService(used, &o.Spec)
	case *resourcev1.ResourceClaim:
		addDevices(used, o.Spec.Devices.Requests)
	}
	return used
}

func number[N int | int64](n N) resource.Quantity {
	return *resource.NewQuantity(int64(n), resource.DecimalSI)
}

func addClaim(used corev1.ResourceList, claim *corev1.PersistentVolumeClaim) {
	size := claim.Spec.Resources.Requests.Storage().DeepCopy()
	if allocated := claim.Status.AllocatedResources.Storage(); allocated.Cmp(size) > 0 {
		size = allocated.DeepCopy()
	}
	if whole := size.DeepCopy(); !whole.RoundUp(0) {
		size = whole
	}
	used[corev1.ResourceRequestsStorage] = size
	if class := volume.GetPersistentVolumeClaimClass(claim); class != "" {
		prefix := corev1.ResourceName(class + perStorageClass)
		used[prefix+corev1.ResourcePersistentVolumeClaims], used[prefix+corev1.ResourceRequestsStorage] = number(1), size
	}
}

func addService(used corev1.ResourceList, spec *corev1.ServiceSpec) {
	balanced, nodePorts := spec.Type == corev1.ServiceTypeLoadBalancer, 0
	for _, port := range spec.Ports {
		if spec.Type == corev1.ServiceTypeNodePort || balanced &&
			(port.NodePort != 0 || ptr.Deref(spec.AllocateLoadBalancerNodePorts, true)) {
			nodePorts++
		}
	}
	used[corev1.ResourceServicesNodePorts] = number(nodePorts)
	if balanced {
		used[corev1.ResourceServicesLoadBalancers] = number(1)
	}
}

// addDevices counts the most that the requests could be given.
func addDevices(used corev1.ResourceList, requests []resourcev1.DeviceRequest) {
	for _, request := range requests {
		most := map[string]int64{}
		consider := func(class string, mode resourcev1.DeviceAllocationMode, count int64) {
			if mode == resourcev1.DeviceAllocationModeAll {
				count = resourcev1.AllocationResultsMaxSize
			}
			most[class] = max(most[class], count, 1)
		}
		if exact := request.Exactly; exact != nil {
			consider(exact.DeviceClassName, exact.AllocationMode, exact.Count)
		}
		for _, choice := range request.FirstAvailable {
			consider(choice.DeviceClassName, choice.AllocationMode, choice.Count)
		}
		for class, count := range most {
			name := corev1.ResourceName(class + perDeviceClass)
			used[name] = number(used.Name(name, resource.DecimalSI).Value() + count)
		}
	}
}
