// Package keeper cleans up after this process, however it ends.
//
// On Unix a keeper is a shell that waits on a pipe from this process. When the pipe closes, which not even SIGKILL
// prevents, it runs its command. Elsewhere there are no keepers.
package keeper
