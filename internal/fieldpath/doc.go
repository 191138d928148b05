// Package fieldpath names fields of an API object, and finds their values in decoded JSON.
package fieldpath
