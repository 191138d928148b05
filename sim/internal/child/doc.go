// Package child runs programs that must not outlive this process, however it ends.
//
// On Unix each program shares a process group with a shell that waits on a pipe from this process. When the pipe
// closes, which not even SIGKILL prevents, the shell kills the group, and with it whatever the program has started.
package child
