// Package model defines a scenario and a target, and what follows from either before it runs.
package model
