// Package gobuild builds a Go program from its source, for virtual time or as it is, and keeps it in the user's cache.
package gobuild
