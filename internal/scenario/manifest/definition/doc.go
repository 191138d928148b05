// Package definition judges CRDs and their objects as an API server would, with none running.
package definition
