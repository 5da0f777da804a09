package console

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/weft/weft"
)

// An Account is an operator's login for [BasicAuth].
type Account struct {
	Name, Password string
	// User is the id in the operator's audit records. Give the one that the service
	// knows the same person by. Default: Name.
	User string
	// ViewOnly gives [View] in place of [Act].
	ViewOnly bool
}

// BasicAuth returns an Authorizer that asks for HTTP Basic credentials, and
// compares them in constant time. They travel in the clear, so serve it over TLS.
func BasicAuth(accounts ...Account) (Authorizer, error) {
	if len(accounts) == 0 {
		return nil, errors.New("console: BasicAuth has no accounts; give at least one")
	}
	type login struct {
		digest [sha256.Size]byte
		grant  Grant
	}
	digest := func(name, password string) [sha256.Size]byte { return sha256.Sum256([]byte(name + ":" + password)) }
	var logins []login
	taken := map[string]bool{}
	for _, a := range accounts {
		switch {
		case a.Name == "" || strings.Contains(a.Name, ":"):
			return nil, fmt.Errorf("console: %q cannot name an account; give a name without a colon", a.Name)
		case strings.TrimSpace(a.Password) == "":
			return nil, fmt.Errorf("console: account %q has no password; give it a long, random one", a.Name)
		case taken[a.Name]:
			return nil, fmt.Errorf("console: two accounts are named %q; give each its own name", a.Name)
		}
		taken[a.Name] = true
		grant := Grant{Access: Act, Operator: weft.Caller{User: cmp.Or(a.User, a.Name), Name: a.Name}}
		if a.ViewOnly {
			grant.Access = View
		}
		logins = append(logins, login{digest(a.Name, a.Password), grant})
	}
	return func(r *http.Request) (Grant, error) {
		name, password, _ := r.BasicAuth()
		given := digest(name, password)
		grant := Grant{Challenge: `Basic realm="weft console", charset="UTF-8"`}
		for _, l := range logins {
			if subtle.ConstantTimeCompare(given[:], l.digest[:]) == 1 {
				grant = l.grant
			}
		}
		return grant, nil
	}, nil
}
