// Package app is the command line of podsim-controllers: its flags, its manager and its manifests.
package app
