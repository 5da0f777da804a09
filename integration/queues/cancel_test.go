package queues

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/tx"
)

func TestAJobWithADatasourceIsCancelledByAMethodWithTheSame(t *testing.T) {
	w := newWorld(t, servers.SQLite)
	n, a := w.node(nil), new(archive)
	w.must(n.db.Add(datasource.Source{Name: "archive", DB: servertest.Database(t, shared.Server(t, servers.SQLite)).DB}))
	w.must(a.weave(n.app))
	w.must(a.Shred(ann, "a"))
	w.must(a.Keep(ann, "a"))
	equal(w, w.stored(n, job.Delayed), 0)
}

// A hooked engine calls the hook before each Cancel.
type hooked struct {
	job.Engine
	hook hook
}

func (e hooked) Cancel(ctx context.Context, key string) error {
	if err := e.hook(ctx, "cancel"); err != nil {
		return err
	}
	return e.Engine.Cancel(ctx, key)
}

func TestAJobIsMovedThoughItsCancellationIsLate(t *testing.T) {
	w, outage := newWorld(t, servers.SQLite), times(0)
	app := must(weft.New(w.Name, memstore.Use(), weft.WithLogger(slog.New(slog.DiscardHandler)), func(app *weft.App) error {
		return job.UseEngine(hooked{must(riverjob.New(app, riverjob.Config{DB: w.db.DB, Dialect: w.Kind.Dialect()})), failing("cancel", outage)})(app)
	}))
	db, jobs := must(datasource.New(app, datasource.Source{Name: "main", DB: w.db.DB})), must(job.Of(app))
	remind := must(job.Define(app, job.Config{Name: "remind"}, func(context.Context, string) error { return nil }))
	w.must(app.Start(ann))
	defer func() { w.must(app.Stop(ann)) }()
	w.must(remind.Enqueue(ann, "old", job.EnqueueOptions{Delay: time.Hour, Unique: "a"}))
	outage.Store(1 << 30)
	w.must(tx.Do(ann, db, tx.Options{}, func(ctx context.Context) error {
		return errors.Join(jobs.Cancel(ctx, "remind", "a"), remind.Enqueue(ctx, "new", job.EnqueueOptions{Delay: 2 * time.Hour, Unique: "a"}))
	}))
	outage.Store(0)
	w.must(receipt.Of(app).Flush(ann, nil))
	if got := must(jobs.List(ann, job.DefaultQueue, job.Delayed, 10)); len(got) != 1 || got[0].Args != `{"value":"new"}` {
		w.Errorf("the jobs are %+v, want the new one", got)
	}
}

func TestANewJobIsNoDuplicateOfOneWhoseCancellationIsStillOwed(t *testing.T) {
	each(t, func(w *world) {
		// Only the first node is cut off from the engine, so the cancellation waits in its receipt.
		outage := times(0)
		nodes := [...]node{w.node(failing("stamp", outage)), w.node(nil)}
		var remind *job.Func[string]
		for _, n := range nodes {
			remind = must(job.Define(n.app, job.Config{Name: "note"}, func(context.Context, string) error { return nil }))
		}
		w.must(remind.Enqueue(ann, "old", job.EnqueueOptions{Delay: time.Hour, Unique: "a"}))
		outage.Store(1 << 30)
		w.must(nodes[0].jobs.Cancel(ann, "note", "a"))
		w.must(remind.Enqueue(ann, "new", job.EnqueueOptions{Delay: 2 * time.Hour, Unique: "a"}))
		outage.Store(0)
		w.must(receipt.Of(nodes[0].app).Flush(ann, nil))
		if got := must(nodes[1].jobs.List(ann, job.DefaultQueue, job.Delayed, 10)); len(got) != 1 || got[0].Args != `{"value":"new"}` {
			w.Errorf("the jobs are %+v, want the new one", got)
		}
	})
}
