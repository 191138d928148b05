package scenarios

import (
	"github.com/podsim/podsim/internal/scenario/format"
	"github.com/podsim/podsim/internal/scenario/model"
)

// APIVersion is the apiVersion of Scenario and Target files.
const APIVersion = model.APIVersion

// A Loader reads scenario and Target files. The zero Loader reads the operating
// system's files, and knows no target by name.
type Loader = format.Loader

// Load reads and checks the scenarios in files and folders, with the zero [Loader].
// The error has a line for each mistake: "file:line: cause".
func Load(paths ...string) ([]*Scenario, error) { return Loader{}.Load(paths...) }

// LoadTarget reads and checks a Target file.
func LoadTarget(path string) (*Target, error) { return format.LoadTarget(path) }
