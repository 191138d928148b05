// Package sample picks an object of a CRD's kind from a project's examples, or makes one from the schema.
package sample
