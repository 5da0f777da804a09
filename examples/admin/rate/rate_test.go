package rate_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/admin/rate"
	"github.com/weft/weft/wefttest"
)

func TestARateIsRetriedAndOtherwiseUnknown(t *testing.T) {
	failed := make(chan bool, 1)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch currency := r.FormValue("currency"); {
		case currency == "XXX":
			http.NotFound(w, r)
		case currency == "USD" && len(failed) > 0:
			fmt.Fprint(w, 7)
		case currency == "USD":
			failed <- true
			fallthrough
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer provider.Close()
	s, err := rate.NewService(wefttest.New(t), provider.URL)
	if err != nil {
		t.Fatal(err)
	}
	for currency, want := range map[string]rate.Rate{"USD": {Yuan: 7, Known: true}, "EUR": {}} {
		if got, err := s.Get(t.Context(), currency); got != want || err != nil {
			t.Errorf("%s: got %+v and %v, want %+v", currency, got, err, want)
		}
	}
	if _, err := s.Get(t.Context(), "XXX"); !errors.Is(err, weft.NotFound) {
		t.Errorf("got %v", err)
	}
}
