// Package result holds what one run of a scenario gave, and explains it to people.
package result
