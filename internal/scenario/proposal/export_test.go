package proposal

const (
	MaxKeys    = maxKeys
	EnoughRuns = enoughRuns
)
