// Package intercept runs what users put in the way of a request: admission webhooks, ValidatingAdmissionPolicies and
// conversion webhooks.
//
// Matching, reviews, CEL and the judging of policies come from k8s.io/apiserver. The loops that call webhooks are this
// package's own. The library's need informers, write to the process's log, and let a race pick among several denials.
package intercept
