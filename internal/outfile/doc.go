// Package outfile writes podsim's reports, and never over a file that is not a report of the same kind.
package outfile
