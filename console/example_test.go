package console_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"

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

func ExampleAuthorizer() {
	app, err := weft.New("shop", weft.WithMetrics())
	if err != nil {
		log.Fatal(err)
	}
	handler, err := console.New(app, console.Config{Authorize: func(r *http.Request) (console.Grant, error) {
		caller := weft.CallerFrom(r.Context()) // put there by your login
		if !slices.Contains(caller.Roles, "admin") {
			return console.Grant{}, nil
		}
		return console.Grant{Access: console.Act, Operator: caller}, nil
	}})
	if err != nil {
		log.Fatal(err)
	}

	// A tenant's admin gets the audit page alone.
	ctx := weft.WithCaller(context.Background(), weft.Caller{User: "ann", Tenant: "acme", Roles: []string{"admin"}})
	for _, page := range []string{"/weft/audit", "/weft/caches"} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, page, nil))
		fmt.Println(page, response.Code)
	}
	// Output:
	// /weft/audit 200
	// /weft/caches 403
}
