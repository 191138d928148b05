// Package wire turns API objects into the JSON and protobuf that clients speak, and back.
package wire
