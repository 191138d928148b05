package apiserver_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/podsim/podsim/internal/cluster/identity"
)

func (c *cluster) tokenForTenMinutes() string {
	c.send("POST /api/v1/namespaces/default/serviceaccounts", "metadata: {name: a}")
	_, answer := c.send("POST /api/v1/namespaces/default/serviceaccounts/a/token", "spec: {expirationSeconds: 600}")
	var issued authenticationv1.TokenRequest
	must(0, json.Unmarshal([]byte(answer), &issued))
	return issued.Status.Token
}

func TestATokenReplaysAndExpiresByTheVirtualClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster("")
		token := c.tokenForTenMinutes()
		if again := newCluster("").tokenForTenMinutes(); again != token {
			t.Errorf("one seed gave %s and %s", token, again)
		}
		for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
			time.Sleep(9 * time.Minute)
			if code, answer := c.send("GET /api", "", "Authorization", "Bearer "+token); code != want {
				t.Errorf("at %s: got %d %s", time.Now().Format(time.TimeOnly), code, answer)
			}
		}
	})
}

func TestAProgramsTokenIsItsAccounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(365 * 24 * time.Hour)
		for account, want := range map[string]string{"": `"kind":"PodList"`,
			"operators/a": `system:serviceaccount:operators:a\" cannot list`} {
			_, answer := newCluster("").send("GET /api/v1/pods", "", "Authorization", "Bearer "+identity.ProgramToken(account))
			if !strings.Contains(answer, want) {
				t.Errorf("as %q: got %s", account, answer)
			}
		}
	})
}
