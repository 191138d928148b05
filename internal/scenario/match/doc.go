// Package match sets what a scenario expects of an object beside what the object has.
package match
