package upstream

import (
	"errors"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Only its text tells such an error of kube-apiserver's from another with the same code.
var (
	webhookFailure  = regexp.MustCompile(`failed calling webhook "|conversion webhook for .* failed: `)
	admissionDenial = regexp.MustCompile(`admission webhook ".*" denied the request|ValidatingAdmissionPolicy '.*' .*denied request|` +
		`(exceeded|failed|status unknown for) quota: |(minimum|maximum) \S+ usage per \w+ is | max limit to request ratio per `)
)

// WebhookFailed reports whether a request failed because an admission or conversion webhook gave no answer.
func WebhookFailed(err error) bool { return saidByServer(err, webhookFailure) }

// AdmissionDenied reports whether a webhook, a policy, a quota or a LimitRange has refused a request that is valid in itself.
func AdmissionDenied(err error) bool { return saidByServer(err, admissionDenial) }

func saidByServer(err error, text *regexp.Regexp) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && text.MatchString(status.Status().Message)
}
