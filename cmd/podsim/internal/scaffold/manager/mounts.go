package manager

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
)

const certDir = "${certDir}"

var (
	certFolderSetting = regexp.MustCompile(`(?i)^(-|.*(webhook|metrics|serving|tls)).*certs?[-_]?(dir|path)$`)
	certWord          = regexp.MustCompile(`(?i)cert|tls|webhook`)
)

// liftPath returns what stands for a path in the container.
func (l *lifting) liftPath(setting, value string) string {
	mount, below, mounted := l.mountOf(path.Clean(value))
	if !mounted {
		if certFolderSetting.MatchString(setting) && path.Ext(value) == "" {
			return certDir
		}
		return value
	}
	l.named[mount.MountPath] = true
	inVolume := path.Join(mount.SubPath, below)
	if l.holdsServingCert(mount) && slices.Contains([]string{"", corev1.TLSCertKey, corev1.TLSPrivateKeyKey}, inVolume) {
		return path.Join(certDir, inVolume)
	}
	content, found := l.filesOf(l.volume(mount.Name))[inVolume]
	if !found || !utf8.ValidString(content) {
		if certFolderSetting.MatchString(setting) && below == "" {
			return certDir
		}
		l.notef("%q is in the volume %q, which has no such text file among the manifests; the path is left as it is", value, mount.Name)
		return value
	}
	content = l.liftAddressesIn(l.asText(content))
	name := strings.NewReplacer("}", "_", `\`, "_").Replace(path.Base(value))
	for other, taken := l.Files[name]; taken && other != content; other, taken = l.Files[name] {
		name = mount.Name + "-" + name
	}
	l.Files[name] = content
	return "${file." + name + "}"
}

// mountOf returns the innermost mount that holds a path, and the path from there.
func (l *lifting) mountOf(name string) (found corev1.VolumeMount, below string, mounted bool) {
	for _, mount := range l.container.VolumeMounts {
		if rest, ok := strings.CutPrefix(name+"/", path.Clean(mount.MountPath)+"/"); ok && len(mount.MountPath) > len(found.MountPath) {
			found, below, mounted = mount, strings.TrimSuffix(rest, "/"), true
		}
	}
	return found, below, mounted
}

func (l *lifting) volume(name string) corev1.Volume {
	for _, volume := range l.container.pod.Spec.Volumes {
		if volume.Name == name {
			return volume
		}
	}
	return corev1.Volume{}
}

// holdsServingCert guesses from its names when the Secret is empty or absent, as it is if cert-manager fills it.
func (l *lifting) holdsServingCert(mount corev1.VolumeMount) bool {
	secret := l.volume(mount.Name).Secret
	if secret == nil {
		return false
	}
	data := l.data("Secret", secret.SecretName)
	_, hasKey := data[corev1.TLSPrivateKeyKey]
	return hasKey || len(data) == 0 && certWord.MatchString(mount.MountPath+" "+secret.SecretName)
}

// filesOf returns what a volume holds, by path.
func (l *lifting) filesOf(volume corev1.Volume) map[string]string {
	files := map[string]string{}
	add := func(kind, name string, items []corev1.KeyToPath) {
		data := l.data(kind, name)
		if len(items) == 0 {
			maps.Copy(files, data)
		}
		for _, item := range items {
			if content, found := data[item.Key]; found {
				files[path.Clean(item.Path)] = content
			}
		}
	}
	switch {
	case volume.ConfigMap != nil:
		add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Items)
	case volume.Secret != nil:
		add("Secret", volume.Secret.SecretName, volume.Secret.Items)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if source.ConfigMap != nil {
				add("ConfigMap", source.ConfigMap.Name, source.ConfigMap.Items)
			} else if source.Secret != nil {
				add("Secret", source.Secret.Name, source.Secret.Items)
			}
		}
	}
	return files
}
