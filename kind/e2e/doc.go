// Package e2e holds the end-to-end suites, which need a kind cluster. "make e2e" runs them, and
// "make e2e-smoke" those with the label smoke.
package e2e
