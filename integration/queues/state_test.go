package queues

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
	"github.com/weft/weft/store/storetest"
)

func TestFleetStores(t *testing.T) {
	t.Parallel()
	t.Run("redis", func(t *testing.T) {
		storetest.Fleet(t, redisstore.Use(shared.Redis(t).URL(), redisstore.Timeout(time.Minute)))
	})
	shared.Each(t, func(t *testing.T, s servers.Server) {
		db := servertest.Database(t, s)
		storetest.Fleet(t, sqlstore.Locks(sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect(), Timeout: time.Minute}))
	})
}

func TestAPauseOutlastsARestartWithOnlyADatasource(t *testing.T) {
	each(t, func(w *world) {
		start := func() (node, *schedule.Scheduler) {
			n := w.node(nil)
			s := must(schedule.Of(n.app))
			w.must(s.Add(schedule.Job{Name: "purge", Fleet: true, Timings: []schedule.Timing{{Cron: "0 0 0 1 1 ?"}}, Run: func(context.Context) error { return nil }}))
			return n, s
		}
		n, s := start()
		must(s.RunNow(ann, "purge"))
		w.must(errors.Join(s.Pause(ann, "purge"), n.app.Stop(w.Context())))
		_, s = start()
		if got := must(s.Job(ann, "purge")); !got.Paused || len(got.Runs) != 1 || got.Runs[0].By != "ann" || got.LastSuccess.IsZero() {
			w.Errorf("the job is %+v", got)
		}
	})
}

func TestATableThatHasWorkedIsNotGivenUpForMemory(t *testing.T) {
	w := newWorld(t, servers.SQLite)
	s := must(schedule.Of(w.node(nil).app))
	w.must(s.Add(schedule.Job{Name: "purge", Timings: []schedule.Timing{{Cron: "0 0 0 1 1 ?"}}, Run: func(context.Context) error { return nil }}))
	w.must(s.Pause(ann, "purge"))
	must(w.db.Exec("ALTER TABLE weft_state RENAME COLUMN data TO away"))
	for range 2 {
		_, _ = s.Job(ann, "purge")
	}
	must(w.db.Exec("ALTER TABLE weft_state RENAME COLUMN away TO data"))
	equal(w, must(s.Job(ann, "purge")).Paused, true)
}
