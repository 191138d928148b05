package podstreams

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/route"
	"github.com/podsim/podsim/kubeletfake"
)

// timestampFormat is RFC 3339 with all nine digits.
const timestampFormat = "2006-01-02T15:04:05.000000000Z07:00"

func (s *session) logs(req *http.Request) (*http.Response, error) {
	o, err := route.LogOptions(req.URL.Query())
	if err == nil {
		err = s.reachKubelet(req.Context())
	}
	if err != nil {
		return refusal(req, err)
	}
	id, err := loggedID(s.pod, s.container, o.Previous)
	if err != nil {
		return refusal(req, apierrors.NewBadRequest(err.Error()))
	}
	ctx, cancel := context.WithCancel(req.Context())
	body := struct {
		io.Reader
		closer
	}{s.readLogs(ctx, id, o), closer(cancel)}
	return &http.Response{
		StatusCode: http.StatusOK, Status: "200 OK", Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: req,
		Header: http.Header{"Content-Type": {"text/plain"}}, Body: body, ContentLength: -1,
	}, nil
}

type closer func()

func (c closer) Close() error {
	c()
	return nil
}

// loggedID returns the start of a container whose logs are meant. A kubelet goes by the pod's status.
func loggedID(pod *corev1.Pod, container string, previous bool) (string, error) {
	about := fmt.Sprintf("container %q in pod %q", container, pod.Name)
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses, pod.Status.EphemeralContainerStatuses)
	i := slices.IndexFunc(statuses, func(status corev1.ContainerStatus) bool { return status.Name == container })
	if i < 0 {
		return "", fmt.Errorf("%s is not available", about)
	}
	now, before := statuses[i].State, statuses[i].LastTerminationState.Terminated
	hasBefore := before != nil && before.ContainerID != ""
	switch {
	case previous && !hasBefore:
		return "", fmt.Errorf("previous terminated %s not found", about)
	case previous:
		return before.ContainerID, nil
	case now.Running != nil:
		return statuses[i].ContainerID, nil
	case now.Terminated != nil && now.Terminated.ContainerID != "":
		return now.Terminated.ContainerID, nil
	case hasBefore:
		return before.ContainerID, nil
	case now.Waiting == nil || before != nil:
		return "", fmt.Errorf("%s is terminated", about)
	}
	why := now.Waiting.Reason
	switch why {
	case "ErrImagePull":
		why = "image can't be pulled"
	case "ImagePullBackOff":
		why = "trying and failing to pull image"
	}
	return "", fmt.Errorf("%s is waiting to start: %s", about, why)
}

func (s *session) start(id string) (kubeletfake.ContainerStart, bool) {
	container, _ := s.network.Container(s.pod, s.container)
	for _, start := range container.Starts {
		if start.ID == id {
			return start, true
		}
	}
	return kubeletfake.ContainerStart{}, false
}

func (s *session) readLogs(ctx context.Context, id string, o corev1.PodLogOptions) io.Reader {
	start, ok := s.start(id)
	if !ok { // The kubelet has sent its 200 by the time that it finds out.
		return strings.NewReader("unable to retrieve container logs for " + id)
	}
	var since time.Time
	if o.SinceSeconds != nil {
		since = time.Now().Add(-time.Duration(min(*o.SinceSeconds, math.MaxInt32)) * time.Second)
	} else if o.SinceTime != nil {
		since = o.SinceTime.Time
	}
	lines := linesOf(start)
	tail := int(min(ptr.Deref(o.TailLines, math.MaxInt64), int64(len(lines))))
	logs := show(lines[len(lines)-tail:], since, o.Timestamps)
	if o.Follow && start.FinishedAt.IsZero() {
		logs = io.MultiReader(logs, &laterReader{open: func() (io.Reader, error) {
			if err := s.awaitEnd(ctx, id); err != nil {
				return nil, err
			}
			ended, _ := s.start(id)
			all := linesOf(ended)
			return show(all[min(len(lines), len(all)):], since, o.Timestamps), nil
		}})
	}
	return io.LimitReader(logs, ptr.Deref(o.LimitBytes, math.MaxInt64))
}

type line struct {
	at   time.Time
	text string
}

// linesOf returns what the runtime has written down. It keeps a line that has no end until the container ends.
func linesOf(start kubeletfake.ContainerStart) (lines []line) {
	for text := range strings.Lines(start.Logs) {
		if strings.HasSuffix(text, "\n") {
			lines = append(lines, line{start.StartedAt, text})
		} else if !start.FinishedAt.IsZero() {
			lines = append(lines, line{start.FinishedAt, text})
		}
	}
	return lines
}

func show(lines []line, since time.Time, timestamps bool) io.Reader {
	var text strings.Builder
	for _, l := range lines {
		if l.at.Before(since) {
			continue
		}
		if timestamps {
			text.WriteString(l.at.UTC().Format(timestampFormat) + " ")
		}
		text.WriteString(l.text)
	}
	return strings.NewReader(text.String())
}

// A laterReader opens its source when it is first read.
type laterReader struct {
	open   func() (io.Reader, error)
	source io.Reader
}

func (l *laterReader) Read(p []byte) (n int, err error) {
	if l.source == nil {
		if l.source, err = l.open(); err != nil {
			return 0, err
		}
	}
	return l.source.Read(p)
}
