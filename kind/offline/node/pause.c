/* The process that holds a pod's namespaces open. */
#include <signal.h>
#include <unistd.h>

static void leave(int signal) { _exit(0); }

int main(void) {
	signal(SIGINT, leave);
	signal(SIGTERM, leave);
	signal(SIGCHLD, SIG_IGN);
	for (;;)
		pause();
}
