package validate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

func (r *report) containers(spec *corev1.PodSpec, volumes []string, path *field.Path) {
	r.require(path.Child("containers"), len(spec.Containers) > 0)
	var names seen[string]
	check := func(c *corev1.Container, at *field.Path) {
		r.container(c, volumes, at)
		if names.again(c.Name) {
			r.add(field.Duplicate(at.Child("name"), c.Name))
		}
	}
	for i := range spec.Containers {
		check(&spec.Containers[i], path.Child("containers").Index(i))
		r.restartRules(&spec.Containers[i], path.Child("containers").Index(i))
		r.probesAndHooks(&spec.Containers[i], path.Child("containers").Index(i))
	}
	for i := range spec.InitContainers {
		check(&spec.InitContainers[i], path.Child("initContainers").Index(i))
		r.initContainer(&spec.InitContainers[i], path.Child("initContainers").Index(i))
	}
	for i := range spec.EphemeralContainers {
		check((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon), path.Child("ephemeralContainers").Index(i))
	}
}

func (r *report) container(c *corev1.Container, volumes []string, path *field.Path) {
	r.name(path.Child("name"), c.Name, validation.IsDNS1123Label)
	r.require(path.Child("image"), c.Image != "")
	oneOf(r, path.Child("imagePullPolicy"), c.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	oneOf(r, path.Child("terminationMessagePolicy"), c.TerminationMessagePolicy,
		corev1.TerminationMessageReadFile, corev1.TerminationMessageFallbackToLogsOnError)
	r.containerPorts(c.Ports, path.Child("ports"))
	for i := range c.Env {
		r.envVar(&c.Env[i], path.Child("env").Index(i))
	}
	r.mounts(c.VolumeMounts, volumes, path.Child("volumeMounts"))
	r.resources(&c.Resources, path.Child("resources"))
	if s := c.SecurityContext; s != nil && ptr.Deref(s.Privileged, false) && !ptr.Deref(s.AllowPrivilegeEscalation, true) {
		r.invalid(path.Child("securityContext"), s, "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
	}
}

func (r *report) initContainer(c *corev1.Container, path *field.Path) {
	r.initRestartRules(c, path)
	if isSidecar(c) {
		r.probesAndHooks(c, path)
		return
	}
	for name, set := range map[string]bool{
		"lifecycle": c.Lifecycle != nil, "livenessProbe": c.LivenessProbe != nil,
		"readinessProbe": c.ReadinessProbe != nil, "startupProbe": c.StartupProbe != nil,
	} {
		if set {
			r.forbidden(path.Child(name), "may not be set for init containers without restartPolicy=Always")
		}
	}
}

func (r *report) containerPorts(ports []corev1.ContainerPort, path *field.Path) {
	var names seen[string]
	for i, port := range ports {
		at := path.Index(i)
		r.optionalName(at, "name", port.Name, validation.IsValidPortName)
		if port.Name != "" && names.again(port.Name) {
			r.add(field.Duplicate(at.Child("name"), port.Name))
		}
		if r.require(at.Child("containerPort"), port.ContainerPort != 0) {
			r.port(at.Child("containerPort"), intstr.FromInt32(port.ContainerPort))
		}
		r.protocol(at, port.Protocol)
	}
}

func (r *report) protocol(parent *field.Path, protocol corev1.Protocol) {
	oneOf(r, parent.Child("protocol"), protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
}

func (r *report) port(path *field.Path, port intstr.IntOrString) {
	if port.Type == intstr.String {
		r.invalid(path, port.StrVal, validation.IsValidPortName(port.StrVal)...)
	} else {
		r.invalid(path, port.IntVal, validation.IsValidPortNum(int(port.IntVal))...)
	}
}

func (r *report) envVar(env *corev1.EnvVar, path *field.Path) {
	r.name(path.Child("name"), env.Name, validation.IsRelaxedEnvVarName)
	from := env.ValueFrom
	if from == nil {
		return
	}
	path = path.Child("valueFrom")
	switch sources := countTrue(from.FieldRef != nil, from.ResourceFieldRef != nil, from.ConfigMapKeyRef != nil,
		from.SecretKeyRef != nil, from.FileKeyRef != nil); {
	case sources == 0:
		r.invalid(path, "", "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`")
	case env.Value != "":
		r.invalid(path, "", "may not be specified when `value` is not empty")
	case sources > 1:
		r.invalid(path, "", "may not have more than one field specified at a time")
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		r.keyReference(path.Child("configMapKeyRef"), ref.Name, ref.Key)
	}
	if ref := from.SecretKeyRef; ref != nil {
		r.keyReference(path.Child("secretKeyRef"), ref.Name, ref.Key)
	}
}

func (r *report) keyReference(path *field.Path, name, key string) {
	r.invalid(path.Child("name"), name, validation.IsDNS1123Subdomain(name)...)
	r.name(path.Child("key"), key, validation.IsConfigMapKey)
}

func (r *report) mounts(mounts []corev1.VolumeMount, volumes []string, path *field.Path) {
	var paths seen[string]
	for i, mount := range mounts {
		at := path.Index(i)
		r.require(at.Child("name"), mount.Name != "")
		if !slices.Contains(volumes, mount.Name) {
			r.add(field.NotFound(at.Child("name"), mount.Name))
		}
		r.require(at.Child("mountPath"), mount.MountPath != "")
		if paths.again(mount.MountPath) {
			r.invalid(at.Child("mountPath"), mount.MountPath, "must be unique")
		}
		r.optionalName(path, "subPath", mount.SubPath, isLocalPath)
	}
}

func (r *report) resources(resources *corev1.ResourceRequirements, path *field.Path) {
	r.quantities(resources.Limits, path.Child("limits"))
	r.quantities(resources.Requests, path.Child("requests"))
	for name, request := range resources.Requests {
		limit, limited := resources.Limits[name]
		switch {
		case isExtended(name) && !limited:
			r.add(field.Required(path.Child("limits"), "Limit must be set for non overcommitable resources"))
		case isExtended(name) && request.Cmp(limit) != 0:
			r.invalid(path.Child("requests"), request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, limit.String()))
		case limited && request.Cmp(limit) > 0:
			r.invalid(path.Child("requests"), request.String(),
				fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String()))
		}
	}
}

func (r *report) quantities(list corev1.ResourceList, path *field.Path) {
	for name, quantity := range list {
		if !isContainerResource(name) {
			r.invalid(path.Key(string(name)), name, "must be a standard resource for containers")
		}
		if quantity.Sign() < 0 {
			r.invalid(path.Key(string(name)), quantity.String(), "must be greater than or equal to 0")
		}
	}
}

func (r *report) probesAndHooks(c *corev1.Container, path *field.Path) {
	r.probe(c.ReadinessProbe, path, "readinessProbe")
	r.probe(c.LivenessProbe, path, "livenessProbe")
	r.probe(c.StartupProbe, path, "startupProbe")
	if c.Lifecycle == nil {
		return
	}
	for name, hook := range map[string]*corev1.LifecycleHandler{"postStart": c.Lifecycle.PostStart, "preStop": c.Lifecycle.PreStop} {
		if hook != nil {
			r.handler(corev1.ProbeHandler{Exec: hook.Exec, HTTPGet: hook.HTTPGet, TCPSocket: hook.TCPSocket}, hook.Sleep != nil,
				path.Child("lifecycle", name))
		}
	}
}

func (r *report) probe(probe *corev1.Probe, container *field.Path, name string) {
	if probe == nil {
		return
	}
	path := container.Child(name)
	r.handler(probe.ProbeHandler, probe.GRPC != nil, path)
	r.nonNegative(path.Child("initialDelaySeconds"), &probe.InitialDelaySeconds)
	r.nonNegative(path.Child("timeoutSeconds"), &probe.TimeoutSeconds)
	r.nonNegative(path.Child("periodSeconds"), &probe.PeriodSeconds)
	r.nonNegative(path.Child("failureThreshold"), &probe.FailureThreshold)
	if name != "readinessProbe" && probe.SuccessThreshold != 1 {
		r.invalid(path.Child("successThreshold"), probe.SuccessThreshold, "must be 1")
	}
}

// handler checks a probe's or a hook's action. Other says that it has one that the two do not share: gRPC or sleep.
func (r *report) handler(h corev1.ProbeHandler, other bool, path *field.Path) {
	switch actions := countTrue(h.Exec != nil, h.HTTPGet != nil, h.TCPSocket != nil, other); {
	case actions == 0:
		r.add(field.Required(path, "must specify a handler type"))
	case actions > 1:
		r.forbidden(path, "may not specify more than 1 handler type")
	case h.Exec != nil:
		r.require(path.Child("exec", "command"), len(h.Exec.Command) > 0)
	case h.HTTPGet != nil:
		r.port(path.Child("httpGet", "port"), h.HTTPGet.Port)
	case h.TCPSocket != nil:
		r.port(path.Child("tcpSocket", "port"), h.TCPSocket.Port)
	}
}
