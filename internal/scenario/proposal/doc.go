// Package proposal turns what passing runs showed into rules for a Target file, for a person to review.
package proposal
