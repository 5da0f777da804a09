package wide

import (
	"context"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/store/sqlstore"
)

func writeSweeps() []sweep {
	onSQL, belowAMegabyte := []store{postgres}, axis{inBytes, []int{100, 10_000, 100_000, 900_000}}
	return []sweep{
		{"write", onSQL, []via{directive}, belowAMegabyte, writeOnce},
		{"job-enqueue", onSQL, inCode, belowAMegabyte, jobEnqueue},
	}
}

// writer returns a node that runs no job, and whose deliveries count in its time.
func (r *rig) writer() *written {
	config := r.sqlConfig()
	app := r.newApp(audit.Use(audit.Config{Sink: must(sqlstore.NewAudit(config, "wide"))(r)}),
		riverjob.Use(riverjob.Config{DB: config.DB, Dialect: config.Dialect}), job.WithoutWorkers())
	db := must(datasource.New(app, datasource.Source{Name: "main", DB: config.DB}))(r)
	w := &written{work: func(ctx context.Context) error { return echo(ctx, db, "") }}
	r.check(w.weave(app))
	r.settle = must(audit.Of(app))(r).Flush
	return w
}

func writeOnce(r *rig) op {
	w := r.writer()
	return func(ctx context.Context, i int) error {
		o, err := w.Place(ctx, order{i, r.source.lines})
		return r.whole(o, i, err)
	}
}

func jobEnqueue(r *rig) op {
	w := r.writer()
	if r.via == directive {
		return func(ctx context.Context, i int) error { return w.Ship(ctx, order{i, r.source.lines}) }
	}
	ship := must(job.Define(r.app, job.Config{Name: "plain"}, func(context.Context, order) error { return nil }))(r)
	return func(ctx context.Context, i int) error {
		return ship.Enqueue(ctx, order{i, r.source.lines}, job.EnqueueOptions{})
	}
}
