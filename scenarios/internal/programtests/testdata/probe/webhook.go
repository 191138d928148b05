package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"
)

// serveWebhook takes "PORT SOURCE FOLDER". It serves the certificate in the folder, unless the source is "memory". If that
// is "secret" or "memory", it makes one and has the API server trust only that.
func serveWebhook(arguments string) string {
	words := strings.Fields(arguments)
	port, source, folder := words[0], words[1], words[2]
	connect()
	go func() {
		time.Sleep(1500 * time.Millisecond) // which outlasts a boot
		pair, err := tls.LoadX509KeyPair(folder+"/tls.crt", folder+"/tls.key")
		if source != "folder" {
			certificate, key := selfSigned("hooks.system.svc")
			if source == "secret" {
				secret := object{"metadata": object{"name": "serving"}, "data": object{"tls.crt": certificate, "tls.key": key}}
				log.Print("secret: ", write(http.MethodPost, strings.Replace(configMaps, "configmaps", "secrets", 1), secret))
			} else {
				pair, err = tls.X509KeyPair(certificate, key)
			}
			log.Print("bundle: ", trust(certificate))
		}
		if err != nil {
			log.Fatal(err)
		}
		server := &http.Server{
			Addr: "127.0.0.1:" + port, Handler: http.HandlerFunc(labelPod), TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}},
		}
		log.Fatal(server.ListenAndServeTLS("", ""))
	}()
	return "serving soon"
}

type object = map[string]any

func selfSigned(name string) (certificate, key []byte) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
	certificate, _ = x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, _ = x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

func trust(certificate []byte) error {
	server, _, _ := strings.Cut(configMaps, "/api/")
	url := server + "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/hooks"
	var configuration struct{ Webhooks []object }
	if err := read(url, &configuration); err != nil {
		return err
	}
	configuration.Webhooks[0]["clientConfig"].(object)["caBundle"] = certificate
	return write(http.MethodPatch, url, object{"webhooks": configuration.Webhooks})
}

func read(url string, into any) error {
	resp, err := request(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("reading %s: %s", url, resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(into)
}

// labelPod gives a pod the "colour" of the subject, which it reads while the API server waits. It is slow if that says so.
func labelPod(w http.ResponseWriter, r *http.Request) {
	var review struct{ Request struct{ UID string } }
	var subject configMap
	if json.NewDecoder(r.Body).Decode(&review) != nil || read(configMaps+"/subject", &subject) != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	delay, _ := time.ParseDuration(subject.Data["delay"])
	time.Sleep(delay)
	patch := fmt.Appendf(nil, `[{"op": "add", "path": "/metadata/annotations", "value": {"colour": %q}}]`, subject.Data["colour"])
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{
		"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"response": object{"uid": review.Request.UID, "allowed": true, "patchType": "JSONPatch", "patch": patch},
	})
}
