package memberset

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Database tells how the database itself sees its members.
type Database interface {
	// View returns a view for each pod, by the pod's name. One that is left out is unreachable.
	// After an error, members keep the view that they had.
	View(ctx context.Context, set *MemberSet, pods []*corev1.Pod) (map[string]View, error)
}

// View is what the database knows of one member.
type View struct {
	Reachable   bool
	Maintenance bool
}

// HTTPDatabase asks each pod for /status, and expects 200 with a body such as {"maintenance": false}.
type HTTPDatabase struct {
	// Client makes the requests. Default: http.DefaultClient.
	Client *http.Client
}

const (
	serverPort    = 8529
	statusTimeout = 2 * time.Second
	maxStatusSize = 1 << 20
)

// View asks all pods at once, so that a pass waits for one time-out at most.
func (d HTTPDatabase) View(ctx context.Context, _ *MemberSet, pods []*corev1.Pod) (map[string]View, error) {
	limited, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	answers := make([]View, len(pods))
	var asking sync.WaitGroup
	for i, pod := range pods {
		if pod.Status.PodIP != "" {
			asking.Go(func() { answers[i] = d.ask(limited, pod.Status.PodIP) })
		}
	}
	asking.Wait()
	views := make(map[string]View, len(pods))
	for i, pod := range pods {
		views[pod.Name] = answers[i]
	}
	return views, ctx.Err()
}

func (d HTTPDatabase) ask(ctx context.Context, ip string) View {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(ip, strconv.Itoa(serverPort))+"/status", nil)
	if err != nil {
		return View{}
	}
	response, err := cmp.Or(d.Client, http.DefaultClient).Do(request)
	if err != nil {
		return View{}
	}
	defer response.Body.Close()
	var status struct {
		Maintenance bool `json:"maintenance"`
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxStatusSize)).Decode(&status) != nil {
		return View{}
	}
	return View{Reachable: true, Maintenance: status.Maintenance}
}
