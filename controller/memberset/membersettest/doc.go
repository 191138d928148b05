// Package membersettest makes the MemberSet controller a podsim target:
// a sample, its invariants, its actions, and a stand-in for the database.
package membersettest
