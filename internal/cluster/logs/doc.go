// Package logs turns a controller's structured logs into short lines for reports.
package logs
