// Package proxy lets other programs reach an API server through a transport of this one.
package proxy
