package xss_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/web"
)

func TestTheDefaultStackFilters(t *testing.T) {
	app, err := weft.New("shop", memstore.Use())
	if err != nil {
		t.Fatal(err)
	}
	edge, err := web.New(app, web.Config{})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(edge.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.ReadAll(r.Body); err != nil {
			web.Fail(w, r, err)
		}
	})))
	defer server.Close()
	for _, carrier := range append(carriers("a", script), [2]string{"application/x-ndjson", `{} {"a":"<script>"}`}) {
		response, err := server.Client().Post(server.URL, carrier[0], io.MultiReader(strings.NewReader(carrier[1]))) // chunked
		if err != nil {
			t.Fatal(err)
		}
		o := outcome{status: response.StatusCode}
		if err := json.NewDecoder(response.Body).Decode(&o); err != nil {
			t.Errorf("%s: %v", carrier[0], err)
		}
		response.Body.Close()
		o.wantRefused(t, 400, "a")
	}
}
