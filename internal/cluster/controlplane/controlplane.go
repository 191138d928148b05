package controlplane

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/internal/cluster/authority"
	"github.com/podsim/podsim/internal/cluster/childprocess"
	"github.com/podsim/podsim/internal/cluster/identity"
)

// startLimit is generous because CI machines are often overloaded.
const startLimit = 3 * time.Minute

// Options say what to run beside kube-apiserver and etcd.
type Options struct {
	// Controllers runs the real kube-controller-manager and kube-scheduler.
	Controllers bool
	// ServiceAccounts turns the ServiceAccount admission plugin on, as it is on a real cluster.
	ServiceAccounts bool
}

// A ControlPlane is a running control plane.
type ControlPlane struct {
	// Config is an administrator's, with no rate limit.
	Config *rest.Config

	bin, dir  string
	removeDir func() error
	processes []*childprocess.Process
	egress    *Egress
}

// Start brings up an empty control plane. ctx bounds only the start.
func Start(ctx context.Context, o Options) (*ControlPlane, error) {
	var others []string
	if o.Controllers {
		others = []string{ControllerManager, Scheduler}
	}
	bin, err := Find(ctx, others...)
	if err != nil {
		return nil, err
	}
	p := &ControlPlane{bin: bin}
	if p.dir, p.removeDir, err = atexit.TempDir("podsim-envtest-"); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if err = p.startAPIServer(ctx, o); err == nil && o.Controllers {
		err = p.startControllers(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

// Err reports a program that has died, with its last output.
func (p *ControlPlane) Err() error {
	for _, process := range p.processes {
		select {
		case <-process.Done():
			return fmt.Errorf("%s; its last output:\n%s", process.Ending(), process.Output())
		default:
		}
	}
	return nil
}

// Stop kills the programs, which have nothing worth saving, and removes their files.
func (p *ControlPlane) Stop() error {
	for _, process := range slices.Backward(p.processes) {
		process.Kill()
	}
	if p.egress != nil {
		_ = p.egress.server.Close() // Its only client is dead.
	}
	return p.removeDir()
}

func (p *ControlPlane) path(name string) string { return filepath.Join(p.dir, name) }

func (p *ControlPlane) run(ctx context.Context, program string, ready func(context.Context) error, args ...string) error {
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	// Not the user's environment: ETCD_* or KUBECONFIG would lead elsewhere. On a real clock, CPU is scarcer than memory.
	cmd.Env = []string{"HOME=" + p.dir, "GOGC=300", "SSL_CERT_FILE=" + p.path("authority.crt")}
	process, err := childprocess.Start(program, cmd, nil)
	if err != nil {
		return err
	}
	p.processes = append(p.processes, process)
	return process.Await(ctx, ready)
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func (p *ControlPlane) startAPIServer(ctx context.Context, o Options) error {
	ports, err := reservePorts(3)
	if err != nil {
		return err
	}
	etcdPort, peerPort, serverPort := ports[0], ports[1], ports[2]
	etcd, peer := "http://"+loopback(etcdPort), "http://"+loopback(peerPort)
	if err := p.run(ctx, Etcd, childprocess.Accepts(loopback(etcdPort)),
		"--data-dir="+p.path("etcd"), "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
	); err != nil {
		return err
	}
	if err := p.writeCredentials("https://" + loopback(serverPort)); err != nil {
		return err
	}
	if p.egress, err = startEgress(p.path("egress.json"), p.path("serving.crt"), p.path("serving.key")); err != nil {
		return err
	}
	clientset, err := kubernetes.NewForConfig(p.Config)
	if err != nil {
		return err
	}
	ready := func(ctx context.Context) error {
		if err := clientset.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error(); err != nil {
			return err
		}
		_, err := clientset.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	}
	disabled := "ServiceAccount"
	if o.ServiceAccounts {
		disabled = ""
	}
	delegation := []string{"--client-ca-file=" + p.path("clients.crt"), "--requestheader-client-ca-file=" + p.path("clients.crt")}
	for _, flag := range identity.FrontProxy {
		delegation = append(delegation, "--"+flag[0]+"="+flag[1])
	}
	return p.run(ctx, APIServer, ready, append(delegation,
		"--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--secure-port="+strconv.Itoa(serverPort),
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file="+p.path("serving.crt"), "--tls-private-key-file="+p.path("serving.key"),
		"--token-auth-file="+p.path("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer="+identity.Issuer, "--service-account-key-file="+p.path("signing.key"),
		"--service-account-signing-key-file="+p.path("signing.key"), "--disable-admission-plugins="+disabled,
		"--service-cluster-ip-range=10.96.0.0/16", "--allow-privileged", "--profiling=false", "--enable-priority-and-fairness=false",
		"--egress-selector-config-file="+p.path("egress.json"),
		// No node has an address of this type. The server would look up any other in DNS, before it asked the proxy.
		"--kubelet-preferred-address-types=None",
	)...)
}

func (p *ControlPlane) writeCredentials(host string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	clientAuthority, err := identity.UnusedAuthority(rand.Reader)
	if err != nil {
		return err
	}
	p.Config = &rest.Config{Host: host, BearerToken: rand.Text(), TLSClientConfig: rest.TLSClientConfig{CAData: certificate}, QPS: -1}
	return errors.Join(
		os.WriteFile(p.path("serving.crt"), certificate, 0o600),
		os.WriteFile(p.path("clients.crt"), clientAuthority, 0o600),
		os.WriteFile(p.path("authority.crt"), authority.Real().Bundle(), 0o600),
		os.WriteFile(p.path("serving.key"), key, 0o600),
		os.WriteFile(p.path("signing.key"), signingKey, 0o600),
		os.WriteFile(p.path("tokens.csv"), []byte(p.Config.BearerToken+",admin,admin,system:masters\n"), 0o600),
	)
}

// startControllers waits for each program's first act, since neither is given a port to be asked on.
func (p *ControlPlane) startControllers(ctx context.Context) error {
	clientset, err := kubernetes.NewForConfig(p.Config)
	if err == nil {
		err = WriteKubeconfig(p.path("kubeconfig"), p.Config, "")
	}
	if err != nil {
		return err
	}
	common := []string{"--kubeconfig=" + p.path("kubeconfig"), "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500"}
	leads := func(ctx context.Context) error {
		_, err := clientset.CoordinationV1().Leases(metav1.NamespaceSystem).Get(ctx, Scheduler, metav1.GetOptions{})
		return err
	}
	slowElection := []string{"--leader-elect-lease-duration=10m", "--leader-elect-renew-deadline=5m", "--leader-elect-retry-period=1m"}
	if err := p.run(ctx, Scheduler, leads, append(common, slowElection...)...); err != nil {
		return err
	}
	madeAnAccount := func(ctx context.Context) error {
		_, err := clientset.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err
	}
	return p.run(ctx, ControllerManager, madeAnAccount,
		append(common, "--leader-elect=false", "--flex-volume-plugin-dir="+p.path("flex"))...)
}

// WriteKubeconfig saves a config that authenticates with a token, for this user's eyes only.
func WriteKubeconfig(path string, config *rest.Config, namespace string) error {
	const name = "podsim"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}

// Egress returns what decides where the API server may connect to.
func (p *ControlPlane) Egress() *Egress { return p.egress }

// Bin returns the folder that the programs are in.
func (p *ControlPlane) Bin() string { return p.bin }
