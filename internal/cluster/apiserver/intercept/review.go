package intercept

import (
	"context"
	"errors"
	"fmt"
	"time"

	reviewv1 "k8s.io/api/admission/v1"
	reviewv1beta1 "k8s.io/api/admission/v1beta1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/generic"
	webhookrequest "k8s.io/apiserver/pkg/admission/plugin/webhook/request"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"

	"github.com/podsim/podsim/internal/webhooks"
)

// review is one call of an admission webhook. It ends with an answer or a failure.
type review struct {
	hook       webhook.WebhookAccessor
	invocation *generic.WebhookInvocation
	attributes *admission.VersionedAttributes
	uid        types.UID

	answer  *webhookrequest.AdmissionResponse
	failure error
}

// send runs without the server's lock. A dry run is sent like any other: a valid webhook has no side effects then.
func (c *review) send(ctx context.Context, caller webhooks.Caller) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(*c.hook.GetTimeoutSeconds())*time.Second)
	defer cancel()
	question, answer := c.bodies()
	if err := post(ctx, caller, c.hook.GetClientConfig(), question, answer); err != nil {
		c.failure = fmt.Errorf("failed to call webhook: %w", err)
		return
	}
	_, mutating := c.hook.GetMutatingWebhook()
	var err error
	if c.answer, err = webhookrequest.VerifyAdmissionResponse(c.uid, mutating, answer); err != nil {
		c.failure = fmt.Errorf("received invalid webhook response: %w", err)
	}
}

func (c *review) bodies() (question, answer runtime.Object) {
	if prefersBeta(c.hook.GetAdmissionReviewVersions()) {
		question = webhookrequest.CreateV1beta1AdmissionReview(c.uid, c.attributes, c.invocation)
		question.GetObjectKind().SetGroupVersionKind(reviewv1beta1.SchemeGroupVersion.WithKind("AdmissionReview"))
		return question, &reviewv1beta1.AdmissionReview{}
	}
	question = webhookrequest.CreateV1AdmissionReview(c.uid, c.attributes, c.invocation)
	question.GetObjectKind().SetGroupVersionKind(reviewv1.SchemeGroupVersion.WithKind("AdmissionReview"))
	return question, &reviewv1.AdmissionReview{}
}

// prefersBeta reports which of the two known versions of a review comes first. Validation has seen to it that one does.
func prefersBeta(accepted []string) bool {
	for _, version := range accepted {
		if version == "v1" || version == "v1beta1" {
			return version == "v1beta1"
		}
	}
	return false
}

// verdict passes on the webhook's warnings, and returns what its answer or its failure means for the request.
func (c *review) verdict(warn func(string)) error {
	if c.failure != nil {
		return c.failed(c.failure)
	}
	for _, text := range c.answer.Warnings {
		warn(text)
	}
	if !c.answer.Allowed {
		return webhookerrors.ToStatusErr(c.hook.GetName(), c.answer.Result)
	}
	return nil
}

// failed applies the failure policy.
func (c *review) failed(cause error) error {
	if *c.hook.GetFailurePolicy() == admissionv1.Ignore {
		return nil
	}
	return apierrors.NewInternalError(&webhookutil.ErrCallingWebhook{WebhookName: c.hook.GetName(), Reason: cause})
}

func (c *review) timedOut() bool { return errors.Is(c.failure, context.DeadlineExceeded) }
