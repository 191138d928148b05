// Package identity says whom a request counts as, in the same way on every backend.
package identity
