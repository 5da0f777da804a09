package main

import (
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/console"
	"github.com/weft/weft/examples/admin/demologin"
)

// operators lets the service's own users into the console, by their permissions: with
// a token, or with the name and password that a browser asks for.
func operators(login *demologin.Service) console.Authorizer {
	return func(r *http.Request) (console.Grant, error) {
		ctx := r.Context()
		if name, password, ok := r.BasicAuth(); ok {
			user, err := login.Verify(ctx, demologin.Credentials{Name: name, Password: password})
			if err != nil && weft.CodeOf(err) != weft.Unauthenticated {
				return console.Grant{}, err
			}
			ctx = weft.WithCaller(ctx, user)
		}
		grant := console.Grant{Operator: weft.CallerFrom(ctx)}
		switch {
		case auth.RequirePerm(ctx, "monitor:console:act") == nil:
			grant.Access = console.Act
		case auth.RequirePerm(ctx, "monitor:console:view") == nil:
			grant.Access = console.View
		case auth.RequireLogin(ctx) != nil:
			grant.Challenge = `Basic realm="admin", charset="UTF-8"`
		}
		return grant, nil
	}
}
