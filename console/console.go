// Package console shows operators what weft is doing in a running service: its
// methods, caches, limits, executors, queues, schedules, locks, audit trail and datasources.
//
//	login, err := console.BasicAuth(console.Account{Name: "ops", Password: password})
//	handler, err := console.New(app, console.Config{Authorize: login})
//	mux.Handle("/weft/", handler)
//
// Its pages have no script and load nothing. Each is also served as JSON, with
// ".json" after its name.
package console

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/console/internal/lang"
)

// Config sets up a console.
type Config struct {
	// Authorize is required. See [BasicAuth].
	Authorize Authorizer
	// Prefix is the path that it is mounted at, as the server gets it, whether or
	// not a router strips it. Default: /weft/.
	Prefix string
	// Audit is where records are searched. Default: the trail's sink, if it can be read.
	Audit audit.Reader
	// Zone is that of the times that are shown and typed. Default: the process's.
	Zone *time.Location
	// Node names this node among the others. Default: the host and the process's id.
	Node string
}

type console struct {
	Config
	app       *weft.App
	trail     *audit.Trail // or nil
	monitor   *monitor
	languages lang.Languages
	templates map[*lang.Language]*template.Template
	guesses   guesses
	origins   http.CrossOriginProtection
}

// New returns the console of an App that has [weft.WithMetrics]. While the App runs, it samples
// the App's numbers, and answers the consoles of the nodes that share a store with it.
func New(app *weft.App, config Config) (http.Handler, error) {
	if config.Authorize == nil {
		return nil, errors.New("console: Authorize is nil; give console.BasicAuth, or a function that checks your own login")
	}
	if !app.HasMetrics() {
		return nil, errors.New("console: the app counts nothing; pass weft.WithMetrics() to weft.New")
	}
	config.Prefix = strings.TrimSuffix(cmp.Or(config.Prefix, "/weft"), "/") + "/"
	if config.Prefix[0] != '/' || strings.ContainsAny(config.Prefix, "*{?") {
		return nil, fmt.Errorf("console: Prefix %q is not a path; give one such as /weft/", config.Prefix)
	}
	c := &console{Config: config, app: app, languages: lang.All(), templates: map[*lang.Language]*template.Template{}}
	c.Zone = cmp.Or(c.Zone, time.Local)
	if c.trail, _ = audit.Of(app); c.trail != nil && c.Audit == nil {
		c.Audit, _ = c.trail.Reader()
	}
	var err error
	for _, l := range c.languages {
		if c.templates[l], err = parseTemplates(l, c.Zone); err != nil {
			return nil, fmt.Errorf("console: %w", err)
		}
	}
	if c.monitor, err = monitorOf(app, c.Node); err != nil {
		return nil, fmt.Errorf("console: %w", err)
	}
	c.Node = c.monitor.peers.Self.Name
	return c, nil
}
