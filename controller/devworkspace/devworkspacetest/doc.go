// Package devworkspacetest makes the DevWorkspace controller a podsim target:
// a sample, its invariants, its actions, and a stand-in for the workspace's health endpoint.
package devworkspacetest
