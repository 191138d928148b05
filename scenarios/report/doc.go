// Package report writes the results of scenarios as JUnit XML, JSON and HTML.
// The text report is a method of [scenarios.Result].
package report
