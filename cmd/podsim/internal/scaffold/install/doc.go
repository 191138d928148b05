// Package install finds and reads the manifests that install a controller.
package install
