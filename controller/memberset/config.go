package memberset

import (
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Config holds the controller's settings. Start from DefaultConfig.
type Config struct {
	// Interval is the wait between passes while nothing changes.
	Interval metav1.Duration `json:"interval"`
	// CrashWindow is how close two exits must be to end a pod that the kubelet would restart.
	CrashWindow metav1.Duration `json:"crashWindow"`
	// FailureLimit terminations within FailureWindow fail a member that is not ready.
	FailureLimit  int32           `json:"failureLimit"`
	FailureWindow metav1.Duration `json:"failureWindow"`
	// Retention is how long a termination is kept.
	Retention metav1.Duration `json:"retention"`
	// ReplaceDelay is how old a replacement must be before it is replaced in turn.
	ReplaceDelay metav1.Duration `json:"replaceDelay"`
	// SidecarTimeout is how long a member serves on with a sidecar that ended for good, before it is rotated.
	SidecarTimeout metav1.Duration `json:"sidecarTimeout"`
	// SchedulingTimeout is how long a pod may be unscheduled before the set says so.
	SchedulingTimeout metav1.Duration `json:"schedulingTimeout"`
	// UnreachableTimeout is how long a terminating member must be unreachable to lose its finalizer.
	UnreachableTimeout metav1.Duration `json:"unreachableTimeout"`
	// ForceDeleteAfter is how long a pod may linger before it is deleted with no grace.
	ForceDeleteAfter metav1.Duration `json:"forceDeleteAfter"`
	// DefaultImage is for sets and sidecars that name none.
	DefaultImage string `json:"defaultImage"`
}

// DefaultConfig returns the settings for production.
func DefaultConfig() Config {
	return Config{
		Interval:           metav1.Duration{Duration: 10 * time.Second},
		CrashWindow:        metav1.Duration{Duration: 30 * time.Second},
		FailureLimit:       5,
		FailureWindow:      metav1.Duration{Duration: 10 * time.Minute},
		Retention:          metav1.Duration{Duration: 30 * time.Minute},
		ReplaceDelay:       metav1.Duration{Duration: 10 * time.Minute},
		SidecarTimeout:     metav1.Duration{Duration: 5 * time.Minute},
		SchedulingTimeout:  metav1.Duration{Duration: time.Minute},
		UnreachableTimeout: metav1.Duration{Duration: 15 * time.Second},
		ForceDeleteAfter:   metav1.Duration{Duration: 15 * time.Minute},
		DefaultImage:       "podsim.test/database:1",
	}
}

// Validate reports what is wrong with the settings.
func (c Config) Validate() error {
	shortest := min(c.Interval.Duration, c.CrashWindow.Duration, c.FailureWindow.Duration, c.ReplaceDelay.Duration,
		c.SidecarTimeout.Duration, c.SchedulingTimeout.Duration, c.UnreachableTimeout.Duration, c.ForceDeleteAfter.Duration)
	switch {
	case shortest <= 0:
		return errors.New("every duration must be longer than zero")
	case c.FailureLimit < 1:
		return errors.New("failureLimit must be at least 1")
	case c.Retention.Duration < max(c.FailureWindow.Duration, c.CrashWindow.Duration):
		return errors.New("retention must not be shorter than failureWindow or crashWindow")
	case c.DefaultImage == "":
		return errors.New("defaultImage must not be empty")
	}
	return nil
}
