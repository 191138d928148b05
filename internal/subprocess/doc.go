// Package subprocess starts this program again as a worker, which ends when its parent does, however that ends.
package subprocess
