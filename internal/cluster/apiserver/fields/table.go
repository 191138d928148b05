package fields

import "github.com/podsim/podsim/internal/release"

// A history says since when a field exists, and since when it is kept by default.
type history struct{ known, kept release.Release }

const (
	v134, v135, v136, v137 = release.V134, release.V135, release.V136, release.V137
	// later is after every release.
	later release.Release = "later"
)

// histories has each field that some release does not keep, by its Go type under k8s.io/api and its name in JSON.
// It goes by names, since each version of the Go types has only some of them.
var histories = map[string]history{
	"core/v1.PodSpec.hostnameOverride":                    {v134, v135},
	"core/v1.PodSpec.schedulingGroup":                     {v136, later},
	"core/v1.PodSpec.evictionResponders":                  {v137, later},
	"core/v1.Container.restartPolicyRules":                {v134, v135},
	"core/v1.EphemeralContainerCommon.restartPolicy":      {v134, v135},
	"core/v1.EphemeralContainerCommon.restartPolicyRules": {v134, v135},
	"core/v1.EnvVarSource.fileKeyRef":                     {v134, v135},
	"core/v1.Lifecycle.stopSignal":                        {v134, later},
	"core/v1.HTTPGetAction.protocol":                      {v137, later},
	"core/v1.GRPCAction.mode":                             {v137, later},
	"core/v1.VolumeMount.bindMountOptions":                {v137, later},
	"core/v1.EmptyDirVolumeSource.mode":                   {v137, later},
	"core/v1.VolumeProjection.clusterTrustBundle":         {v134, v137},
	"core/v1.VolumeProjection.podCertificate":             {v134, v137},
	"core/v1.PodCertificateProjection.userAnnotations":    {v135, v135},
	"core/v1.ConfigMapVolumeSource.defaultUser":           {v137, later},
	"core/v1.SecretVolumeSource.defaultUser":              {v137, later},
	"core/v1.DownwardAPIVolumeSource.defaultUser":         {v137, later},
	"core/v1.ProjectedVolumeSource.defaultUser":           {v137, later},
	"core/v1.KeyToPath.user":                              {v137, later},
	"core/v1.DownwardAPIVolumeFile.user":                  {v137, later},
	"core/v1.ClusterTrustBundleProjection.user":           {v137, later},
	"core/v1.PodCertificateProjection.user":               {v137, later},
	"core/v1.ServiceAccountTokenProjection.user":          {v137, later},

	"core/v1.PodStatus.resources":                             {v135, v136},
	"core/v1.PodStatus.allocatedResources":                    {v135, v136},
	"core/v1.PodStatus.extendedResourceClaimStatus":           {v134, v136},
	"core/v1.PodStatus.nodeAllocatableResourceClaimStatuses":  {v136, later},
	"core/v1.PodStatus.volumeHealth":                          {v137, later},
	"core/v1.NodeAllocatableResourceClaimStatus.mapping":      {v137, later},
	"core/v1.NodeAllocatableResourceClaimStatus.overhead":     {v137, later},
	"core/v1.ContainerStatus.allocatedResourcesStatus":        {v134, v136},
	"core/v1.ResourceHealth.message":                          {v136, v136},
	"core/v1.VolumeMountStatus.volumeStatus":                  {v136, later},
	"core/v1.NodeSpec.podPreemptionPolicy":                    {v137, later},
	"core/v1.NodeStatus.declaredFeatures":                     {v135, v136},
	"core/v1.NodeSystemInfo.runningInUserNamespace":           {v137, v137},
	"core/v1.PersistentVolumeClaimStatus.healthStatus":        {v137, later},
	"apps/v1.DeploymentStatus.terminatingReplicas":            {v134, v135},
	"apps/v1.ReplicaSetStatus.terminatingReplicas":            {v134, v135},
	"apps/v1.RollingUpdateStatefulSetStrategy.maxUnavailable": {v134, v137},
	"batch/v1.JobSpec.scheduling":                             {v137, later},

	"autoscaling/v2.HPAScalingRules.tolerance":                           {v134, v135},
	"autoscaling/v2.HorizontalPodAutoscalerCondition.observedGeneration": {v137, v137},

	"storage/v1.CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds": {v134, v135},
	"storage/v1.CSIDriverSpec.serviceAccountTokenInSecrets":       {v135, v135},
	"storage/v1.CSIDriverSpec.preventPodSchedulingIfMissing":      {v136, v137},
	"storage/v1.VolumeError.errorCode":                            {v134, v135},
	"storage/v1.CSINode.status":                                   {v137, later},

	"resource/v1.DeviceClassSpec.extendedResourceName":                   {v134, v136},
	"resource/v1.ResourceSliceSpec.sharedCounters":                       {v134, v136},
	"resource/v1.ResourceSliceSpec.perDeviceNodeSelection":               {v134, v136},
	"resource/v1.ResourceSliceSpec.partitionTypeAttribute":               {v137, later},
	"resource/v1.ResourceSliceSpec.skipNodeOperations":                   {v137, later},
	"resource/v1.Device.taints":                                          {v134, v136},
	"resource/v1.Device.consumesCounters":                                {v134, v136},
	"resource/v1.Device.nodeName":                                        {v134, v136},
	"resource/v1.Device.nodeSelector":                                    {v134, v136},
	"resource/v1.Device.allNodes":                                        {v134, v136},
	"resource/v1.Device.bindsToNode":                                     {v134, v136},
	"resource/v1.Device.bindingConditions":                               {v134, v136},
	"resource/v1.Device.bindingFailureConditions":                        {v134, v136},
	"resource/v1.Device.allowMultipleAllocations":                        {v134, v136},
	"resource/v1.Device.nodeAllocatableResourceMappings":                 {v136, later},
	"resource/v1.Device.nodeAllocatableResources":                        {v137, later},
	"resource/v1.DeviceCapacity.requestPolicy":                           {v134, v136},
	"resource/v1.DeviceCounterConsumption.compatibilityGroups":           {v137, later},
	"resource/v1.DeviceAttribute.bools":                                  {v136, later},
	"resource/v1.DeviceAttribute.ints":                                   {v136, later},
	"resource/v1.DeviceAttribute.strings":                                {v136, later},
	"resource/v1.DeviceAttribute.versions":                               {v136, later},
	"resource/v1.ExactDeviceRequest.tolerations":                         {v134, v136},
	"resource/v1.ExactDeviceRequest.capacity":                            {v134, v136},
	"resource/v1.ExactDeviceRequest.derivedAttributes":                   {v137, later},
	"resource/v1.DeviceSubRequest.tolerations":                           {v134, v136},
	"resource/v1.DeviceSubRequest.capacity":                              {v134, v136},
	"resource/v1.DeviceSubRequest.derivedAttributes":                     {v137, later},
	"resource/v1.DeviceConstraint.distinctAttribute":                     {v134, v136},
	"resource/v1.DeviceRequestAllocationResult.shareID":                  {v134, v136},
	"resource/v1.DeviceRequestAllocationResult.consumedCapacity":         {v134, v136},
	"resource/v1.DeviceRequestAllocationResult.bindingConditions":        {v134, v136},
	"resource/v1.DeviceRequestAllocationResult.bindingFailureConditions": {v134, v136},
	"resource/v1.DeviceRequestAllocationResult.skipNodeOperations":       {v137, later},
	"resource/v1.AllocatedDeviceStatus.shareID":                          {v134, v136},
}
