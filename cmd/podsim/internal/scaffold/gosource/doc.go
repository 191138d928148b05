// Package gosource finds a controller's main package, and what its source tells of it. It compiles and downloads nothing.
package gosource
