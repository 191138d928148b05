// Package webhookservers leads the API server's calls of admission and conversion webhooks to the controller under test:
// to a port of one of its processes, or to the webhook server of its manager. While the controller is down, so are they.
package webhookservers
