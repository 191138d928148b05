package ctrlmanager

import (
	"testing"
	"testing/synctest"

	"k8s.io/client-go/util/workqueue"

	"github.com/podsim/podsim/internal/upstream/queuetest"
)

// synctest fails the test if a goroutine is left.
func TestAGatedQueueShutsDownInAHandOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		told := queuetest.ShutDownInAHandOver(3, func(q queuetest.Queue) queuetest.Queue {
			constructor := func(string, workqueue.TypedRateLimiter[string]) queuetest.Queue { return q }
			gateQueue(t.Context(), &constructor, nil, func(request string) string { return request })
			return constructor("test", nil)
		})
		if told != 3 {
			t.Errorf("%d of 3 workers were told of the shutdown", told)
		}
	})
}
