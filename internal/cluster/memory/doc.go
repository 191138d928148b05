// Package memory is the backend that needs only Go: an API server in the process, under a virtual clock.
package memory
