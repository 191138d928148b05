// Package manager turns the container that runs a controller into a process of a Target.
package manager
