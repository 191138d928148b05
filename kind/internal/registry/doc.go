// Package registry turns the actor into container images, and serves them from a registry that
// fails and delays pulls as scripted.
package registry
