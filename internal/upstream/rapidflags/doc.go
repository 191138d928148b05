// Package rapidflags holds what podsim relies on of rapid beyond its API: the names of its flags, which are its only
// settings, what -short does to them, and the wording of its failures.
package rapidflags
