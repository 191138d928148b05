// Package yamlfile maps YAML to Go values by their json tags, and back.
//
// Unlike a general decoder it goes on after an error, remembers the line of
// every value for later checks, and words its errors for people.
package yamlfile
