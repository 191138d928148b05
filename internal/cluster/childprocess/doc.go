// Package childprocess runs programs that must not outlive this process, however it ends.
//
// On Unix each program shares a process group with a keeper, which kills the group when this process ends, and with it
// whatever the program has started.
package childprocess
