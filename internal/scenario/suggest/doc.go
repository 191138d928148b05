// Package suggest words the error for a name that is not among the known ones.
package suggest
