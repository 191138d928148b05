// Package kinds describes what the in-process API server serves: each kind's names, and the rules by
// which its objects are defaulted, prepared for storage and validated. Nothing here changes once it
// is built, so servers share it.
package kinds
