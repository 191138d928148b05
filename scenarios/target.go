package scenarios

import (
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

type (
	// A Target is what is under test and what must hold of it. It has the fields of a Target file.
	// Its files are read on first use, so make one and share it; do not change it afterwards.
	Target = model.Target
	// A Release is a minor release of Kubernetes, from "1.34" to "1.37".
	Release = release.Release
	// A Param is an option of a target or a parameter of an action.
	Param = verbs.Param
	// A ParamType says how a parameter's text must parse.
	ParamType = verbs.ParamType
	// An Action is something that a user or another system does to a subject. Give Steps or Run.
	Action = verbs.Action
	// Exploration tells the generators what they cannot learn by watching the target.
	Exploration = verbs.Exploration
)

// The types of parameter.
const (
	Text     = verbs.Text
	Duration = verbs.Duration
	Integer  = verbs.Integer
	Boolean  = verbs.Boolean
)

// DefaultSettle is how long a run goes on after its last step, unless its scenario or its target says.
const DefaultSettle = model.DefaultSettle
