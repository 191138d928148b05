// Package scaffold drafts a Target file and a first scenario from a project's manifests and source.
package scaffold
