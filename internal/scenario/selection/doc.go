// Package selection finds the objects that the selectors of a scenario pick.
package selection
