// Package shape knows which fields the objects of a kind can have, from its CRD or its Go type.
package shape
