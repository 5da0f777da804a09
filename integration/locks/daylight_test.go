package locks

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
)

// A frozen store has a clock that the test sets, as MySQL allows for a session.
type frozen struct {
	lock.Store
	w   *world
	db  *servers.Database
	now time.Time
}

func (w *world) frozen(option sqlstore.LockOption) *frozen {
	db := w.pool("")
	db.SetMaxOpenConns(1)
	store := must(lock.Of(w.node(onSQL(db, option)).app)).Ledger()
	return &frozen{Store: store.(lock.Store), w: w, db: db}
}

func (f *frozen) set(now time.Time) {
	f.now = now
	must(f.db.Exec(fmt.Sprint("SET timestamp = ", now.Unix())))
}

func (f *frozen) answers(want bool, ask func(context.Context, string, lock.Owner, time.Duration) (bool, error), token string, ttl time.Duration) {
	f.w.Helper()
	if got, err := ask(f.w.Context(), f.w.name, lock.Owner{Token: token}, ttl); got != want || err != nil {
		f.w.Errorf("%s at %v: got %t and %v, want %t", token, f.now, got, err, want)
	}
}

// acrossChange takes a lock at several times around a change of the clocks. No
// side may take a live one, and a dead one may block for an hour more at most.
func (f *frozen) acrossChange(change time.Time, java *sqlPeer) {
	const ttl = 10 * time.Minute
	for _, minutes := range []time.Duration{-65, -30, -5, 0, 30, 55} {
		began := change.Add(minutes * time.Minute)
		heldThroughout := func(byWeft bool) {
			for _, age := range []time.Duration{0, ttl/2 - time.Second, ttl / 2, ttl - time.Second} {
				f.set(began.Add(age))
				f.answers(false, f.Acquire, "other", ttl)
				if byWeft && java != nil {
					equal(f.w, java.lock(ttl), false)
				}
			}
			f.set(began.Add(ttl + time.Hour + 2*time.Second))
			f.answers(true, f.Acquire, "other", ttl)
			f.w.deleteLock()
			f.set(began)
		}
		f.set(began)
		f.answers(true, f.Acquire, "brief", ttl)
		f.answers(true, f.Keep, "brief", ttl)
		f.answers(true, f.Keep, "brief", 0)
		f.answers(true, f.Acquire, "dying", ttl)
		heldThroughout(true)
		if java != nil {
			java.known = false
			equal(f.w, java.lock(ttl), true)
			heldThroughout(false)
		}
	}
}

func TestDaylightSavingOfJavaPeersFreesNoLiveLock(t *testing.T) {
	on(t, "mysql", func(w *world) {
		berlin := must(time.LoadLocation("Europe/Berlin"))
		f := w.frozen(sqlstore.LockZone(berlin))
		forward, back := time.Date(2027, 7, 1, 0, 0, 0, 0, berlin).ZoneBounds()
		for _, change := range []time.Time{forward, back} {
			f.acrossChange(change, &sqlPeer{db: w.db, name: w.name, zone: berlin, now: func() time.Time { return f.now }})
		}
		f.set(back.Add(-time.Minute))
		f.answers(true, f.Acquire, "first pass", time.Hour)
		f.answers(true, f.Keep, "first pass", 0)
		f.set(back)
		f.answers(true, f.Acquire, "second pass", time.Hour)
	})
}

func TestDaylightSavingOfTheSessionStopsNoLock(t *testing.T) {
	on(t, "mysql", func(w *world) {
		forward, back := time.Date(2027, 3, 28, 1, 0, 0, 0, time.UTC), time.Date(2027, 10, 31, 1, 0, 0, 0, time.UTC)
		id := must(must(w.db.Exec("INSERT INTO mysql.time_zone (Use_leap_seconds) VALUES ('N')")).LastInsertId())
		must(w.db.Exec("INSERT INTO mysql.time_zone_name VALUES (?, ?)", w.name, id))
		must(w.db.Exec("INSERT INTO mysql.time_zone_transition_type VALUES (?, 0, 3600, 0, 'CET'), (?, 1, 7200, 1, 'CEST')", id, id))
		must(w.db.Exec("INSERT INTO mysql.time_zone_transition VALUES (?, ?, 1), (?, ?, 0)", id, forward.Unix(), id, back.Unix()))
		f := w.frozen(sqlstore.LockSessionZone(w.name))
		// The session skips, and repeats, the hour in which UTC reads 02:00.
		f.acrossChange(forward.Add(time.Hour), nil)
		f.acrossChange(back.Add(time.Hour), nil)
	})
}
