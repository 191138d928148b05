// Package stub builds the program that takes the place of a scripted container's process. It
// embeds the program's source, since an installed podsim has no checkout beside it.
package stub
