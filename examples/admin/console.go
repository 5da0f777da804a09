package main

import (
	"net/http"
	"strconv"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/console"
	"github.com/weft/weft/examples/admin/demologin"
)

// operators lets the service's own users into the console, by their permissions: with
// a token, or with the name and password that a browser asks for. This node's own admin
// is known without the database, since an outage is when the console is needed most.
func operators(login *demologin.Service, admin demologin.Account) (console.Authorizer, error) {
	local, err := console.BasicAuth(console.Account{Name: admin.Name, Password: admin.Password, User: strconv.FormatInt(admin.ID, 10)})
	if err != nil {
		return nil, err
	}
	return func(r *http.Request) (console.Grant, error) {
		if grant, err := local(r); err != nil || grant.Access != console.None {
			return grant, err
		}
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
	}, nil
}
