// Package format reads scenario and Target files, and describes them to editors.
package format
