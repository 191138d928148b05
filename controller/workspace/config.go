package workspace

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MaintenanceEndKey is the key, in the maintenance ConfigMap, of an RFC 3339 time at which it ends.
const MaintenanceEndKey = "enabledUntil"

// Config holds the controller's settings. Start from DefaultConfig.
type Config struct {
	// URLTemplate is a text/template over .Name, .Namespace, .Owner and .WorkspaceID.
	URLTemplate string `json:"urlTemplate"`
	// DefaultImage is for workspaces that name none.
	DefaultImage string `json:"defaultImage"`
	// MaintenanceConfigMap is the name of the ConfigMap that turns maintenance on.
	MaintenanceConfigMap string `json:"maintenanceConfigMap"`
	// MaintenanceNamespace is where it is. If empty, each namespace has its own.
	MaintenanceNamespace string `json:"maintenanceNamespace"`

	// PodRetries is how many new pods may follow pods that the kubelet rejected.
	PodRetries int32 `json:"podRetries"`
	// PodRetryDelay is how long after a rejection the next pod follows.
	PodRetryDelay metav1.Duration `json:"podRetryDelay"`
	// ForceDeleteAfter is how long past its grace period a Stopped workspace's pod may linger.
	ForceDeleteAfter metav1.Duration `json:"forceDeleteAfter"`

	PendingTimeout metav1.Duration `json:"pendingTimeout"`
	// StartupTimeout bounds Creating and Initializing together.
	StartupTimeout metav1.Duration `json:"startupTimeout"`
	// HeadlessTimeout bounds Running for a headless workspace.
	HeadlessTimeout metav1.Duration `json:"headlessTimeout"`
	// RunningTimeout bounds Running for every workspace.
	RunningTimeout  metav1.Duration `json:"runningTimeout"`
	StoppingTimeout metav1.Duration `json:"stoppingTimeout"`
}

// DefaultConfig returns the settings for production.
func DefaultConfig() Config {
	return Config{
		URLTemplate:          "https://{{.WorkspaceID}}.ws.podsim.test",
		DefaultImage:         "podsim.test/workspace:1",
		MaintenanceConfigMap: "workspace-maintenance",
		PodRetries:           3,
		PodRetryDelay:        metav1.Duration{Duration: 15 * time.Second},
		ForceDeleteAfter:     metav1.Duration{Duration: 5 * time.Minute},
		PendingTimeout:       metav1.Duration{Duration: 30 * time.Minute},
		StartupTimeout:       metav1.Duration{Duration: time.Hour},
		HeadlessTimeout:      metav1.Duration{Duration: time.Hour},
		RunningTimeout:       metav1.Duration{Duration: 36 * time.Hour},
		StoppingTimeout:      metav1.Duration{Duration: time.Hour},
	}
}

// Validate reports what is wrong with the settings.
func (c Config) Validate() error {
	if _, err := c.url(&Workspace{}); err != nil {
		return err
	}
	if c.DefaultImage == "" || c.MaintenanceConfigMap == "" {
		return errors.New("defaultImage and maintenanceConfigMap must not be empty")
	}
	if c.PodRetries < 0 || c.PodRetryDelay.Duration < 0 || c.ForceDeleteAfter.Duration < 0 {
		return errors.New("podRetries, podRetryDelay and forceDeleteAfter must not be negative")
	}
	if min(c.PendingTimeout.Duration, c.StartupTimeout.Duration, c.HeadlessTimeout.Duration,
		c.RunningTimeout.Duration, c.StoppingTimeout.Duration) <= 0 {
		return errors.New("every time-out must be longer than zero")
	}
	return nil
}

// TimeoutOf returns how long the workspace may stay in its phase, or zero if for ever.
func (c Config) TimeoutOf(w *Workspace) time.Duration {
	switch w.knownPhase() {
	case Pending:
		return c.PendingTimeout.Duration
	case Creating, Initializing:
		return c.StartupTimeout.Duration
	case Running:
		if w.Headless() {
			return min(c.HeadlessTimeout.Duration, c.RunningTimeout.Duration)
		}
		return c.RunningTimeout.Duration
	case Stopping:
		return c.StoppingTimeout.Duration
	default:
		return 0
	}
}

func (c Config) url(w *Workspace) (string, error) {
	tmpl, err := template.New("urlTemplate").Parse(c.URLTemplate)
	if err != nil {
		return "", fmt.Errorf("parse the URL template: %w", err)
	}
	fields := struct{ Name, Namespace, Owner, WorkspaceID string }{w.Name, w.Namespace, w.Spec.Owner, w.Spec.WorkspaceID}
	if fields.WorkspaceID == "" {
		fields.WorkspaceID = w.Name
	}
	var url strings.Builder
	if err := tmpl.Execute(&url, fields); err != nil {
		return "", fmt.Errorf("fill in the URL template: %w", err)
	}
	return url.String(), nil
}
