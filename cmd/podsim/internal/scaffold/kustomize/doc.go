// Package kustomize renders a kustomization from local files alone.
package kustomize
