package console

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
)

// pingEvery keeps strangers from loading the database through the probe.
const pingEvery = time.Second

// Ready returns a readiness probe, which needs no login. It answers 200 while the
// App is running, its default datasource answers and its audit journal takes
// records, and otherwise 503. The cause goes to the log alone.
func Ready(app *weft.App) http.Handler { return &probe{app: app} }

type probe struct {
	app *weft.App

	mu      sync.Mutex
	checked time.Time
	fault   error
}

func (p *probe) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if !p.app.Running() || !p.healthy() {
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "ready\n")
}

func (p *probe) healthy() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.checked) >= pingEvery {
		fault := p.check()
		if fault != nil && p.fault == nil {
			p.app.Logger().Warn("weft: the node is not ready", "error", fault)
		}
		p.checked, p.fault = time.Now(), fault
	}
	return p.fault == nil
}

func (p *probe) check() error {
	if trail, err := audit.Of(p.app); err == nil {
		if err := trail.Stats().Refusing; err != nil {
			return err
		}
	}
	if db, err := datasource.Of(p.app); err == nil {
		return db.Ping(context.Background()) // not a request's, since others share the answer
	}
	return nil
}
