// Command program is the actor, which takes the place of a scripted container's process. It imports
// the standard library alone, so that it builds anywhere in seconds.
//
//	run URL              play the part that podsim serves at URL
//	hook TAKES CODE TEXT be a lifecycle hook
//	allocate             take memory until killed
//	forget SOCKET ID     on a node: make the container runtime remove a container
package main
