// Package webhooks finds, and leaves out, the parts of manifests that make an API server call another server:
// admission webhooks, conversion webhooks and extension APIs.
package webhooks
