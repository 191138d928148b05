// Package catalog holds the scenarios of the built-in targets, which "podsim run"
// runs when it is given no path.
package catalog
