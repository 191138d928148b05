// Package findingfile names, writes and shows the scenario file of an exploration's finding.
package findingfile
