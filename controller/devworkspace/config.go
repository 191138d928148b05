package devworkspace

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Config holds the controller's settings. Start from DefaultConfig.
type Config struct {
	// ProgressTimeout is how long Starting may go without progress.
	ProgressTimeout metav1.Duration `json:"progressTimeout"`
	// HealthRetry is the wait after a health check that failed.
	HealthRetry metav1.Duration `json:"healthRetry"`
	// HealthInterval is the wait between health checks of a Running workspace.
	HealthInterval metav1.Duration `json:"healthInterval"`
	// StopSlack is how long a pod may outlast its grace period before it is deleted by force.
	StopSlack metav1.Duration `json:"stopSlack"`
	// IgnoredReasons are the container and Event reasons that do not fail a workspace.
	IgnoredReasons []string `json:"ignoredReasons"`
	// DefaultImage is for containers that name none.
	DefaultImage string `json:"defaultImage"`
	// StorageSize is what each workspace's claim asks for.
	StorageSize resource.Quantity `json:"storageSize"`
}

// DefaultConfig returns the settings for production.
func DefaultConfig() Config {
	return Config{
		ProgressTimeout: metav1.Duration{Duration: 5 * time.Minute},
		HealthRetry:     metav1.Duration{Duration: time.Second},
		HealthInterval:  metav1.Duration{Duration: 15 * time.Second},
		StopSlack:       metav1.Duration{Duration: 15 * time.Second},
		DefaultImage:    "podsim.test/editor:1",
		StorageSize:     resource.MustParse("1Gi"),
	}
}

// Validate reports what is wrong with the settings.
func (c Config) Validate() error {
	switch {
	case min(c.ProgressTimeout.Duration, c.HealthRetry.Duration, c.HealthInterval.Duration, c.StopSlack.Duration) <= 0:
		return errors.New("every duration must be longer than zero")
	case c.DefaultImage == "":
		return errors.New("defaultImage must not be empty")
	case c.StorageSize.Sign() <= 0:
		return errors.New("storageSize must be more than zero")
	}
	return nil
}
