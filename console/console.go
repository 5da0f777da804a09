// Package console shows operators what weft is doing in a running service.
package console

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

// Config sets up a console.
type Config struct {
	// Authorize is required. See [BasicAuth].
	Authorize Authorizer
	// Audit is where records are searched. Default: the trail's sink, if it can be read.
	Audit audit.Reader
	// Zone is that of the times that are shown and typed. Default: the process's.
	Zone *time.Location
}

// New returns the console of an App that has [weft.WithMetrics]. Mount it under
// any prefix, with or without [http.StripPrefix].
func New(app *weft.App, c Config) (http.Handler, error) {
	if c.Authorize == nil {
		return nil, errors.New("console: Authorize is nil; give console.BasicAuth, or a function that checks your own login")
	}
	if !app.HasMetrics() {
		return nil, errors.New("console: the app counts nothing; pass weft.WithMetrics() to weft.New")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if grant, err := c.Authorize(r); err != nil || grant.Access == None {
			w.Header().Set("WWW-Authenticate", grant.Challenge)
			http.Error(w, "log in to see the console", http.StatusUnauthorized)
			return
		}
		_ = json.NewEncoder(w).Encode(app.Methods())
	}), nil
}
