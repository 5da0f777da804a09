package console

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/console/internal/figures"
	"github.com/weft/weft/console/internal/incident"
	"github.com/weft/weft/console/internal/peers"
	"github.com/weft/weft/internal/process"
)

// A monitor watches this node, and reports on it to any node's pages. The consoles of one App
// share it, or the node would count twice.
type monitor struct {
	setUp     sync.Once
	err       error
	app       *weft.App
	history   *figures.History
	incidents *incident.Log
	peers     *peers.Group
}

func monitorOf(app *weft.App, node string) (*monitor, error) {
	m := weft.Ensure(app, "", &monitor{app: app})
	m.setUp.Do(func() {
		node = cmp.Or(node, process.Name())
		m.history, m.incidents, m.peers = figures.NewHistory(app), incident.Listen(app, node), peers.New(app, node, m.answer)
		m.err = app.AddHook(context.Background(), weft.Hook{
			Name: "console",
			Start: func(context.Context) error {
				m.history.Start()
				m.peers.Start()
				return nil
			},
			Stop: func(ctx context.Context) error { return errors.Join(m.history.Stop(ctx), m.peers.Stop(ctx)) },
		})
	})
	return m, m.err
}

// A report is the part of a page that each node knows only for itself, or the sum of those.
type report struct {
	figures.Figures
	Refusals []incident.Refusals
	Failures []incident.Call
	Jobs     map[string]jobState
	Journal  *journal
	Pools    []poolRow
}

func (r *report) add(other report) {
	r.Add(other.Figures)
	r.Refusals, r.Failures, r.Pools = append(r.Refusals, other.Refusals...), append(r.Failures, other.Failures...), append(r.Pools, other.Pools...)
	r.Jobs, r.Journal = addJobs(r.Jobs, other.Jobs), addJournals(r.Journal, other.Journal)
}

// A reporter makes a page's report. name is what the page is of, or "" for a list.
type reporter func(m *monitor, ctx context.Context, name string) report

// metrics returns a reporter of the metrics that begin with one of the prefixes.
func metrics(prefixes ...string) reporter {
	return func(m *monitor, _ context.Context, name string) report {
		return report{Figures: m.figures(name, prefixes...)}
	}
}

func (m *monitor) figures(name string, prefixes ...string) figures.Figures {
	return m.history.Figures(func(s weft.Series) bool {
		return (name == "" || s.Of == name) && slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s.Metric, p) })
	})
}

// topicOf asks other nodes for a page's report. Each node keeps reading it for a while, so a long name is left out.
func topicOf(p page, name string) string {
	const longest = 1000
	if len(name) > longest {
		name = ""
	}
	return p.Name + " " + strings.ToValidUTF8(name, "")
}

// answer gives another node a report, without its charts if it is too large with them.
func (m *monitor) answer(ctx context.Context, topic string) []byte {
	pageName, name, _ := strings.Cut(topic, " ")
	p := pageNamed(pageName)
	if p.report == nil { // the other node is newer
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 1500*time.Millisecond) // a database that is down must not silence the node
	defer cancel()
	r := p.report(m, ctx, name)
	if body := peers.Encode(r); body != nil {
		return body
	}
	r.Samples = slices.DeleteFunc(r.Samples, func(s figures.Samples) bool { return s.Of != "" })
	return peers.Encode(r)
}
