package e2e_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// bin is where "make e2e" builds podsim and podsim-controllers.
const bin = "../../bin/"

// loadImage puts an image of one of those programs on the workers. It packs the libraries that the
// program loads, since a static build would compile all of its dependencies once more.
func loadImage(ctx context.Context, image, program string) {
	root := GinkgoT().TempDir()
	run(ctx, nil, "install", "-D", "--strip", bin+program, filepath.Join(root, "usr/bin", program))
	listing, _ := exec.CommandContext(ctx, "ldd", bin+program).Output() // It fails on a static program.
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(listing), -1) {
		run(ctx, nil, "install", "-D", library, filepath.Join(root, library))
	}
	Expect(os.Chmod(root, 0o755)).To(Succeed())
	run(ctx, run(ctx, nil, "tar", "-C", root, "-c", "."),
		"docker", "import", "--change=ENV PATH=/usr/bin", fmt.Sprintf("--change=ENTRYPOINT [%q]", program), "-", image)
	archive := run(ctx, nil, "docker", "save", image)
	run(ctx, nil, "docker", "image", "rm", image)
	for _, worker := range workers {
		run(ctx, archive, "docker", "exec", "-i", worker, "ctr", "--namespace=k8s.io", "images", "import", "-")
	}
}

// kubectl is the control plane's own, so that the host needs none.
func kubectl(ctx context.Context, stdin []byte, args ...string) []byte {
	GinkgoHelper()
	inNode := []string{"exec", "-i", clusterName + "-control-plane", "kubectl", "--kubeconfig=/etc/kubernetes/admin.conf"}
	return run(ctx, stdin, "docker", append(inNode, args...)...)
}

func run(ctx context.Context, stdin []byte, name string, args ...string) []byte {
	GinkgoHelper()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), &stderr
	stdout, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), "%s %s\n%s%s", name, args, stdout, &stderr)
	return stdout
}
