package taskrun

import (
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Config holds the controller's settings. Start from DefaultConfig.
type Config struct {
	// Timeout is for runs that name none. Zero means none.
	Timeout metav1.Duration `json:"timeout"`
	// ImagePullGrace is for runs that name none.
	ImagePullGrace metav1.Duration `json:"imagePullGrace"`
	// ToolsImage has a statically linked /bin/busybox, which keeps the steps in order.
	ToolsImage string `json:"toolsImage"`
	// NopImage replaces a container's image to stop it. Nothing in it may keep running.
	NopImage string `json:"nopImage"`
}

// DefaultConfig returns the settings for production.
func DefaultConfig() Config {
	return Config{
		Timeout:    metav1.Duration{Duration: time.Hour},
		ToolsImage: "busybox:1.37-musl",
		NopImage:   "podsim.test/nop:1",
	}
}

// Validate reports what is wrong with the settings.
func (c Config) Validate() error {
	if c.Timeout.Duration < 0 || c.ImagePullGrace.Duration < 0 {
		return errors.New("timeout and imagePullGrace must not be negative")
	}
	if c.ToolsImage == "" || c.NopImage == "" {
		return errors.New("toolsImage and nopImage must not be empty")
	}
	return nil
}

// TimeoutOf returns how long the run may take, or zero if for ever.
func (c Config) TimeoutOf(t *TaskRun) time.Duration {
	if t.Spec.Timeout != nil {
		return t.Spec.Timeout.Duration
	}
	return c.Timeout.Duration
}

// ImagePullGraceOf returns how long the run's pulls may go on failing.
func (c Config) ImagePullGraceOf(t *TaskRun) time.Duration {
	if t.Spec.ImagePullGrace != nil {
		return t.Spec.ImagePullGrace.Duration
	}
	return c.ImagePullGrace.Duration
}
