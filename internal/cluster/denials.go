package cluster

import "github.com/podsim/podsim/internal/cluster/faults"

// Denials returns the rules that the controller has lacked so far, those that matter most first.
func (c Controls) Denials() []faults.Denial { return c.faults.Denials() }

// withDenials adds those to the error of a run that has no trace to show them in.
func (c *Cluster) withDenials(err error) error {
	return explainedError{err, faults.Explain(err.Error(), c.faults.Denials())}
}

type explainedError struct {
	cause error
	text  string
}

func (e explainedError) Error() string { return e.text }
func (e explainedError) Unwrap() error { return e.cause }
