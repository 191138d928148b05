package controlplane

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/util/cert"
)

func TestTheEgressProxyServesOnlyTheAPIServer(t *testing.T) {
	dir := t.TempDir()
	configFile, certFile, keyFile := filepath.Join(dir, "config"), filepath.Join(dir, "cert"), filepath.Join(dir, "key")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ownCert, ownKey, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(errors.Join(err, os.WriteFile(certFile, ownCert, 0o600), os.WriteFile(keyFile, ownKey, 0o600)))
	otherCert, otherKey, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	must(err)
	egress, err := startEgress(configFile, certFile, keyFile)
	must(err)
	defer egress.server.Close()
	inMemory := func(context.Context) (net.Conn, error) { near, _ := net.Pipe(); return near, nil }
	defer egress.Route(func(string) Connect { return inMemory }, func(string) {})()
	config, err := os.ReadFile(configFile)
	must(err)

	connects := func(certificate, key []byte) bool {
		client := &tls.Config{RootCAs: x509.NewCertPool()}
		client.RootCAs.AppendCertsFromPEM(ownCert)
		if certificate != nil {
			pair, err := tls.X509KeyPair(certificate, key)
			must(err)
			client.Certificates = []tls.Certificate{pair}
		}
		conn, err := tls.Dial("tcp", string(regexp.MustCompile(`127\.0\.0\.1:\d+`).Find(config)), client)
		if err != nil {
			return false
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "CONNECT hooks.test:443 HTTP/1.1\r\nHost: hooks.test\r\n\r\n")
		line, _ := bufio.NewReader(conn).ReadString('\n')
		return strings.Contains(line, "200")
	}
	if own, other, none := connects(ownCert, ownKey), connects(otherCert, otherKey), connects(nil, nil); !own || other || none {
		t.Errorf("it serves the API server: %t, another certificate: %t, and none: %t", own, other, none)
	}
}
