// Package scaffold drafts a Target file and a first scenario from a CRD.
package scaffold
