// Package inputfs finds and opens the files that users give, and words what goes wrong with them.
package inputfs
