package identity

import (
	"crypto/hmac"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"

	"k8s.io/apiserver/pkg/authentication/serviceaccount"
)

const (
	// Issuer is the issuer of a cluster's tokens, and the audience that its API server accepts.
	Issuer = "https://kubernetes.default.svc.cluster.local"
	// AdminToken has all rights on the memory backend.
	AdminToken = "podsim"
)

// Claims are what a ServiceAccount's token says.
type Claims struct {
	Audiences  []string `json:"aud"`
	Expires    int64    `json:"exp"`
	Issued     int64    `json:"iat"`
	Issuer     string   `json:"iss"`
	ID         string   `json:"jti,omitempty"`
	Kubernetes Bindings `json:"kubernetes.io"`
	NotBefore  int64    `json:"nbf"`
	Subject    string   `json:"sub"`
}

// Bindings are the objects that a token stands and falls with.
type Bindings struct {
	Namespace string    `json:"namespace"`
	Node      Reference `json:"node,omitzero"`
	Pod       Reference `json:"pod,omitzero"`
	Secret    Reference `json:"secret,omitzero"`
	Account   Reference `json:"serviceaccount"`
}

// A Reference names an object.
type Reference struct {
	Name string `json:"name"`
	UID  string `json:"uid,omitempty"`
}

// NewClaims returns those of a token for the API server.
func NewClaims(bound Bindings, issued time.Time, seconds int64) Claims {
	return Claims{
		Audiences: []string{Issuer}, Issuer: Issuer, Issued: issued.Unix(), NotBefore: issued.Unix(), Expires: issued.Unix() + seconds,
		Subject: serviceaccount.MakeUsername(bound.Namespace, bound.Account.Name), Kubernetes: bound,
	}
}

// ProgramToken returns what a program under virtual time finds in its token file. The account is namespace/name,
// or "" for all rights. No kubelet renews the file, so the token outlasts any run.
func ProgramToken(account string) string {
	namespace, name, named := strings.Cut(account, "/")
	if !named {
		return AdminToken
	}
	const thirtyYears = 30 * 365 * 24 * 60 * 60
	start := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	return NewClaims(Bindings{Namespace: namespace, Account: Reference{Name: name}}, start, thirtyYears).Token()
}

var (
	encoding = base64.RawURLEncoding
	// Parsers accept only the algorithms that clusters use. The signature has this one's length, but is a keyed hash,
	// which replays. Only the memory server checks it, so the key is no secret.
	tokenHeader = encoding.EncodeToString([]byte(`{"alg":"ES256","kid":"podsim"}`))
)

func signed(payload string) string {
	mac := hmac.New(sha512.New, []byte("podsim"))
	mac.Write([]byte(payload))
	return tokenHeader + "." + payload + "." + encoding.EncodeToString(mac.Sum(nil))
}

// Token returns the claims as a JSON web token of the memory server's.
func (c Claims) Token() string {
	payload, _ := json.Marshal(c) // Strings and numbers always encode.
	return signed(encoding.EncodeToString(payload))
}

// ReadToken returns false for what [Claims.Token] has not made.
func ReadToken(token string) (c Claims, genuine bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 || signed(parts[1]) != token {
		return c, false
	}
	payload, err := encoding.DecodeString(parts[1])
	genuine = err == nil && json.Unmarshal(payload, &c) == nil
	return c, genuine
}
