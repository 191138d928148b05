// Package derived works out what a user might do to a subject, from its CRD's schema and the target's sample.
package derived
