// Command program is the caller as a process of its own.
package main

import (
	"context"
	"log"
	"net/http"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/podsim/podsim/internal/streamtest/caller"
)

func main() {
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	config, err := kubeconfig.ClientConfig()
	if err != nil {
		log.Fatal(err)
	}
	namespace, _, err := kubeconfig.Namespace()
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(caller.Run(context.Background(), config, namespace, http.DefaultTransport))
}
