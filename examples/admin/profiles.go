package main

import (
	"net/http"
	"net/http/pprof"

	"github.com/weft/weft"
	"github.com/weft/weft/console"
	"github.com/weft/weft/web"
)

// profiles serves the runtime's profiles, as /debug/heap, to those who may act in the console.
func profiles(operators console.Authorizer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch grant, err := operators(r); {
		case err != nil:
			web.Fail(w, r, err)
		case grant.Access != console.Act:
			web.Fail(w, r, weft.Errorf(weft.Forbidden, "profiles are for operators; send the name and password of one"))
		default:
			pprof.Handler(r.PathValue("profile")).ServeHTTP(w, r)
		}
	})
}
