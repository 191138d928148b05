package manager

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// The names of ports whose purpose is known.
const (
	HealthPort  = "health"
	WebhookPort = "webhooks"
)

var (
	address     = regexp.MustCompile(`^(|0\.0\.0\.0|\[::\]|127\.0\.0\.1|localhost):([1-9]\d*)$`)
	portNumber  = regexp.MustCompile(`^[1-9]\d*$`)
	listenWord  = regexp.MustCompile(`(?i)bind|listen|health|probe|metrics|webhook|pprof`)
	notPortName = regexp.MustCompile(`[^a-z0-9]+`)
	// addressLine matches a setting in a YAML configuration file.
	addressLine = regexp.MustCompile(`(?m)^(\s*(\w*(?i:addr|address)): +)["']?([\d.]*:\d+)["']?[ \t]*(\r?)$`)
)

// liftAddress replaces a port to listen on with a free one, since runs go on side by side.
func (l *lifting) liftAddress(name, value string) string {
	if parts := address.FindStringSubmatch(value); parts != nil {
		// An address on loopback may be a sidecar's, which the program dials.
		if mayDial := parts[1] == loopback || parts[1] == "localhost"; !mayDial || listenWord.MatchString(name) || l.exposes(parts[2]) {
			return loopback + ":" + l.port(name, parts[2])
		}
	}
	if portNumber.MatchString(value) && strings.HasSuffix(strings.ToLower(name), "port") && l.exposes(value) {
		return l.port(name, value)
	}
	return value
}

// liftAddressesIn does the same for the lines of a configuration file.
func (l *lifting) liftAddressesIn(text string) string {
	return addressLine.ReplaceAllStringFunc(text, func(line string) string {
		parts := addressLine.FindStringSubmatch(line)
		if lifted := l.liftAddress(parts[2], parts[3]); lifted != parts[3] {
			return parts[1] + strconv.Quote(lifted) + parts[4]
		}
		return line
	})
}

// port returns the placeholder of a port that a setting gives.
func (l *lifting) port(setting, number string) string {
	if l.ports[number] == "" {
		name := portName(setting)
		if name == "" || slices.Contains(slices.Collect(maps.Values(l.ports)), name) {
			name = strings.TrimPrefix(name+"-"+number, "-")
		}
		l.ports[number] = name
	}
	return "${port." + l.ports[number] + "}"
}

func portName(setting string) string {
	setting = strings.ToLower(setting)
	switch {
	case strings.Contains(setting, "health"), strings.Contains(setting, "probe"):
		return HealthPort
	case strings.Contains(setting, "webhook"):
		return WebhookPort
	case strings.Contains(setting, "metrics"):
		return "metrics"
	}
	return strings.Trim(notPortName.ReplaceAllString(setting, "-"), "-")
}

func (l *lifting) exposes(number string) bool {
	return slices.Contains(l.probedNumbers(), number) ||
		slices.ContainsFunc(l.container.Ports, func(p corev1.ContainerPort) bool { return strconv.Itoa(int(p.ContainerPort)) == number })
}

// probedPort returns the name of a lifted port that the kubelet would have probed, or "".
func (l *lifting) probedPort() string {
	for _, number := range l.probedNumbers() {
		if name := l.ports[number]; name != "" {
			return name
		}
	}
	return ""
}

func (l *lifting) probedNumbers() (numbers []string) {
	for _, probe := range []*corev1.Probe{l.container.LivenessProbe, l.container.StartupProbe, l.container.ReadinessProbe} {
		var port intstr.IntOrString
		switch {
		case probe == nil:
			continue
		case probe.HTTPGet != nil:
			port = probe.HTTPGet.Port
		case probe.TCPSocket != nil:
			port = probe.TCPSocket.Port
		}
		for _, declared := range l.container.Ports {
			if port.Type == intstr.String && declared.Name == port.StrVal {
				port = intstr.FromInt32(declared.ContainerPort)
			}
		}
		numbers = append(numbers, port.String())
	}
	return numbers
}
