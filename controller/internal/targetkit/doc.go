// Package targetkit holds what the reference controllers' targets share. Only their test packages
// import it, since it imports the harness.
package targetkit
