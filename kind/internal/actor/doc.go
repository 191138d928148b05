// Package actor builds the program that takes the place of a scripted container's process. It
// carries the program's source, since an installed podsim has no checkout beside it.
package actor
