// The probe is a controller of ConfigMaps. When it sees one with a "do" in its data, it does that, and writes what came
// of it to "did". Arguments are things to do as it starts.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"
)

type configMap struct {
	Metadata struct{ Name string }
	Data     map[string]string
}

var (
	client     = http.DefaultClient
	configMaps string
	token      string
)

func main() {
	log.SetFlags(0)
	for _, deed := range os.Args[1:] {
		log.Print(do(deed))
	}
	connect()
	for {
		log.Print("watch: ", new(controller).processNextItems())
		time.Sleep(time.Second)
	}
}

func connect() {
	kubeconfig, err := os.ReadFile(os.Getenv("KUBECONFIG"))
	if err != nil {
		log.Fatal(err)
	}
	field := func(name string) string {
		if found := regexp.MustCompile(name + `: (\S+)`).FindSubmatch(kubeconfig); found != nil {
			return string(found[1])
		}
		return ""
	}
	configMaps, token = field("server")+"/api/v1/namespaces/"+field("namespace")+"/configmaps", field("token")
	if strings.HasPrefix(configMaps, "https") {
		client = trusting(decode(field("certificate-authority-data")))
	}
}

func request(method, url string, body []byte) (*http.Response, error) {
	req, _ := http.NewRequest(method, url, bytes.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		req.Header.Set("Content-Type", "application/merge-patch+json")
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return client.Do(req)
}

func write(method, url string, object any) error {
	body, _ := json.Marshal(object)
	resp, err := request(method, url, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if answer, _ := io.ReadAll(resp.Body); resp.StatusCode >= 300 {
		return fmt.Errorf("%s: %s", resp.Status, answer)
	}
	return nil
}

func create(name string, data map[string]string) error {
	return write(http.MethodPost, configMaps, map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]string{"generateName": name + "-"}, "data": data,
	})
}

type controller struct{}

//go:noinline
func (c *controller) processNextItems() error {
	resp, err := request(http.MethodGet, configMaps+"?watch=true", nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	for events := json.NewDecoder(resp.Body); ; {
		var event struct{ Object configMap }
		if err := events.Decode(&event); err != nil {
			return err
		}
		c.Reconcile(event.Object)
	}
}

//go:noinline
func (*controller) Reconcile(object configMap) {
	if object.Data["do"] == "" || object.Data["did"] != "" {
		return
	}
	patch := map[string]any{"data": map[string]string{"did": do(object.Data["do"])}}
	if err := write(http.MethodPatch, configMaps+"/"+object.Metadata.Name, patch); err != nil {
		log.Print("patch: ", err)
	}
}
