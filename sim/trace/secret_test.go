package trace_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/sim/trace"
)

func TestSecretDataIsLeftOutInEveryForm(t *testing.T) {
	const (
		data   = `"data":{"a":"Q0FOQVJZLWRhdGE="},"stringData":{"b":"CANARY-text"}`
		secret = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"kept"},` + data + `}`
	)
	annotated := func(key, value string) string {
		return `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"kept","annotations":{"` +
			key + `":` + strconv.Quote(value) + `}},` + data + `}`
	}
	for form, text := range map[string]string{
		"alone":           secret,
		"last applied":    annotated("kubectl.kubernetes.io/last-applied-configuration", `CANARY`),
		"an earlier copy": annotated("example.test/original", `{"stringData":{"b":"CANARY-old"}}`),
		"a copied value":  annotated("example.test/value", `is CANARY-data`),
		"in a List":       `{"apiVersion":"v1","kind":"List","items":[` + secret + `]}`,
		"in a SecretList": `{"apiVersion":"v1","kind":"SecretList","items":[{"metadata":{"name":"kept"},` + data + `}]}`,
		"in a resource":   `{"apiVersion":"a.test/v1","kind":"Bundle","spec":{"manifests":[{"object":` + secret + `}]}}`,
		"in another's text": `{"apiVersion":"a.test/v1","kind":"Bundle","metadata":{"annotations":{"applied":` +
			strconv.Quote(`{"spec":`+secret+`}`) + `}}}`,
	} {
		object := &unstructured.Unstructured{}
		if err := json.Unmarshal([]byte(text), &object.Object); err != nil {
			t.Fatal(form, err)
		}
		stored, err := json.Marshal(trace.NewObject(object))
		got := string(stored)
		if err != nil || strings.Contains(got, "CANARY") || strings.Contains(got, "Q0FOQVJZ") || !strings.Contains(got, "kept") {
			t.Errorf("%s: %s, %v", form, got, err)
		}
		if whole, _ := json.Marshal(object.Object); !strings.Contains(string(whole), "CANARY-text") {
			t.Errorf("%s: the object itself was changed", form)
		}
	}
}

func TestOtherDataStays(t *testing.T) {
	const text = `{"apiVersion":"a.test/v1","data":{"n":9007199254740993},"kind":"Secret","spec":{"ref":{"kind":"Secret","name":"db"}}}`
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if stored, err := json.Marshal(trace.NewObject(object)); err != nil || string(stored) != text {
		t.Errorf("got %s, %v", stored, err)
	}
}
