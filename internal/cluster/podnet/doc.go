// Package podnet is the network between the controller and its pods, their Services, and fakes of outside hosts.
//
// Names and Services follow what the API server holds, as cluster DNS and kube-proxy do. What answers at an address follows
// what really runs there. The answers are a container's scripted ones, and then those of the target's handlers.
//
// On a virtual clock each connection, call and look-up takes a turn at the gate, so none may come from the driver's goroutine.
package podnet
