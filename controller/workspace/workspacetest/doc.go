// Package workspacetest is the podsim target for the workspace controller: what must hold of a
// workspace, what a user or an admin can do to one, and a stand-in for the node daemon.
package workspacetest
