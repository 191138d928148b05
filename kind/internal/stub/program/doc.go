// Command program is the stub, which takes the place of a scripted container's process. It needs no
// module but the standard library, so that it builds anywhere in seconds.
//
//	run URL           follow the script that podsim serves at URL
//	exec URL ARGS     be the command that podsim answers there
//	hook JSON         be the lifecycle hook that this script.Hook describes
//	allocate          take memory until killed
//	remove SOCKET ID  on a node: make the container runtime remove a container
package main
