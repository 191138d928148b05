// Package manifest reads API objects from files, and holds them as plain maps.
package manifest
