// Package programs runs a controller that consists of processes: their ports, files, environment and output.
package programs
