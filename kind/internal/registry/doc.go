// Package registry turns the stub into container images, and serves them from a registry that
// fails and delays pulls as scripted.
package registry
