// Package operator runs one pod for each Server. It has a bug, which docs/tutorial.md finds.
package operator
