package properties

import (
	"errors"
	"fmt"
	"maps"

	"github.com/google/cel-go/common/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/sim/trace"
)

var errNoSecretData = errors.New("a stored trace leaves out the data of Secrets, so this can be judged only as it runs")

// SecretData returns the values of a Secret. A stored trace has none: a check
// that then returns the error is reported as one that cannot be evaluated.
func (s *State) SecretData(secret *trace.Object) (map[string][]byte, error) {
	if secret.LacksData() {
		return nil, mistake{fmt.Errorf("%s: %w", secret, errNoSecretData)}
	}
	return trace.As[corev1.Secret](secret).Data, nil
}

// celValue returns an object for CEL. Even to ask whether a stored Secret has data is an error, as any answer could be wrong.
func celValue(o *trace.Object) any {
	if !o.LacksData() {
		return o.Fields()
	}
	fields := maps.Clone(o.Fields())
	fields["data"] = types.WrapErr(errNoSecretData)
	return types.DefaultTypeAdapter.NativeToValue(fields) // CEL looks for the error in a map of its own, and not in Go's
}
