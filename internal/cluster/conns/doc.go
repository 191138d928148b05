// Package conns has what the parts of a run need to connect to each other with no socket.
package conns
