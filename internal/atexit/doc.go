// Package atexit cleans up after this process, however it ends.
//
// On Unix a [Command] is a shell that waits on a pipe from this process. When the pipe closes, which not even SIGKILL
// prevents, it runs. Elsewhere nothing runs after the process has ended.
package atexit
