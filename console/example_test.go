package console_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/weft/weft"
	"github.com/weft/weft/console"
)

func Example() {
	app, err := weft.New("shop", weft.WithMetrics())
	if err != nil {
		log.Fatal(err)
	}
	login, err := console.BasicAuth(console.Account{Name: "ops", Password: "from your secrets"})
	if err != nil {
		log.Fatal(err)
	}
	handler, err := console.New(app, console.Config{Authorize: login})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/weft/", handler)
	mux.Handle("GET /ready", console.Ready(app))

	stranger := httptest.NewRecorder()
	mux.ServeHTTP(stranger, httptest.NewRequest(http.MethodGet, "/weft/", nil))
	fmt.Println(stranger.Code)
	// Output: 401
}
