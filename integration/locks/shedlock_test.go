package locks

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

// A peer stands in for ShedLock, and sends what that sends. No JVM runs here.
type peer interface {
	lock(atMost time.Duration) bool
	extend(atMost time.Duration) bool
	unlock(atLeast time.Duration)
}

type sqlPeer struct {
	db    *servers.Database
	name  string
	zone  *time.Location // nil for usingDbTime
	now   func() time.Time
	known bool // after which it only updates
	old   bool // it is from before 7.0
	upper bool // withDbUpperCase
}

// A javaConfig is what decides the zone of a peer's times.
type javaConfig struct {
	old                               bool
	jvm, serverTimezone, withTimeZone *time.Location
}

// zone is also the manual's rule for LockZone.
func (c javaConfig) zone() *time.Location {
	if c.old {
		return cmp.Or(c.withTimeZone, c.serverTimezone, c.jvm)
	}
	return cmp.Or(c.withTimeZone, c.jvm)
}

func (p *sqlPeer) in(d time.Duration) string {
	switch {
	case p.zone != nil:
		return p.now().Add(d).In(p.zone).Format("'2006-01-02 15:04:05.000'")
	case p.db.Kind == servers.Postgres:
		return fmt.Sprintf("timezone('utc', CURRENT_TIMESTAMP) + make_interval(secs => %f)", d.Seconds())
	}
	return fmt.Sprintf("TIMESTAMPADD(MICROSECOND, %d, UTC_TIMESTAMP(3))", d.Microseconds())
}

func (p *sqlPeer) changes(format string, args ...any) bool {
	return must(must(p.exec(fmt.Sprintf(format, args...))).RowsAffected()) > 0
}

func (p *sqlPeer) exec(statement string) (sql.Result, error) {
	if p.upper {
		statement = strings.ReplaceAll(statement, "shedlock", "SHEDLOCK")
	}
	return p.db.Exec(statement)
}

func (p *sqlPeer) lock(atMost time.Duration) bool {
	row := fmt.Sprintf("INTO shedlock (name, lock_until, locked_at, locked_by) VALUES ('%s', %s, %s, 'jvm')", p.name, p.in(atMost), p.in(0))
	set := fmt.Sprintf("SET lock_until = %s, locked_at = %s, locked_by = 'jvm' WHERE shedlock.name = '%s' AND shedlock.lock_until <= %[2]s", p.in(atMost), p.in(0), p.name)
	first := !p.known
	p.known = true
	switch {
	case first && p.db.Kind == servers.Postgres:
		return p.changes("INSERT %s ON CONFLICT (name) DO UPDATE %s", row, set)
	case first && p.zone == nil && p.changes("INSERT IGNORE %s", row):
		return true
	case first && p.zone != nil:
		if _, err := p.exec("INSERT " + row); err == nil {
			return true
		}
	}
	return p.changes("UPDATE shedlock %s", set)
}

func (p *sqlPeer) extend(atMost time.Duration) bool {
	return p.changes("UPDATE shedlock SET lock_until = %s WHERE name = '%s' AND locked_by = 'jvm' AND lock_until > %s", p.in(atMost), p.name, p.in(0))
}

func (p *sqlPeer) unlock(atLeast time.Duration) {
	until := p.in(atLeast)
	if p.zone == nil {
		until = fmt.Sprintf("GREATEST(%s, locked_at + INTERVAL '%d' SECOND)", p.in(0), atLeast/time.Second)
	}
	own := " AND locked_by = 'jvm'"
	if p.old && p.zone != nil {
		own = ""
	}
	p.changes("UPDATE shedlock SET lock_until = %s WHERE name = '%s'%s", until, p.name, own)
}

type redisPeer struct {
	w          *world
	key, value string
	safe       bool // safeUpdate
}

func (p *redisPeer) lock(atMost time.Duration) bool {
	value := "ADDED:" + time.Now().UTC().Format("2006-01-02T15:04:05.000Z") + "@jvm:" + rand.Text()
	taken := p.w.command("SET", p.key, value, "NX", "PX", fmt.Sprint(atMost.Milliseconds())) == "OK"
	if taken {
		p.value = value
	}
	return taken
}

func (p *redisPeer) ifOwn(call string) bool {
	return p.w.command("EVAL", "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call("+call+") end return 0", "1", p.key, p.value) == "1"
}

func (p *redisPeer) extend(atMost time.Duration) bool {
	if p.safe {
		return p.ifOwn(fmt.Sprint("'PEXPIRE', KEYS[1], ", atMost.Milliseconds()))
	}
	return p.w.command("SET", p.key, p.value, "XX", "PX", fmt.Sprint(atMost.Milliseconds())) == "OK"
}

func (p *redisPeer) unlock(atLeast time.Duration) {
	switch {
	case atLeast > 0:
		p.extend(atLeast)
	case p.safe:
		p.ifOwn("'DEL', KEYS[1]")
	default:
		p.w.command("DEL", p.key)
	}
}

// takeTurns has each side hold, extend, release, linger and die, while the other asks.
func (n node) takeTurns(java peer) {
	w := n.w
	equal(w, java.lock(time.Minute), true)
	n.tries(lock.ErrBusy)
	equal(w, java.extend(2*time.Minute), true)
	n.tries(lock.ErrBusy)
	java.unlock(0)
	w.is(n.holds(time.Minute, func(ctx context.Context) {
		equal(w, java.lock(time.Minute), false)
		w.is(lock.Extend(ctx, 0, time.Hour), nil)
		equal(w, java.lock(time.Minute), false)
	}), nil)
	equal(w, java.lock(100*time.Millisecond), true) // and dies

	const atLeast = time.Second
	began := time.Now()
	w.is(n.Do(w.Context(), lock.Config{Name: w.name, AtLeast: atLeast, Wait: patience}, lock.Assert), nil)
	for !java.lock(time.Minute) && time.Since(began) < patience {
		time.Sleep(50 * time.Millisecond)
	}
	equal(w, time.Since(began) >= atLeast && time.Since(began) < patience, true)
	java.unlock(time.Minute)
	n.tries(lock.ErrBusy)
}

func sessionZone(zone string) string { return "&time_zone=" + url.QueryEscape("'"+zone+"'") }

func (w *world) createAsJavaDoes() {
	times := "lock_until TIMESTAMP NOT NULL, locked_at TIMESTAMP NOT NULL"
	if w.db.Kind == servers.MySQL {
		times = "lock_until TIMESTAMP(3) NOT NULL, locked_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)"
	}
	must(w.db.Exec("CREATE TABLE shedlock (name VARCHAR(64) NOT NULL, " + times + ", locked_by VARCHAR(255) NOT NULL, PRIMARY KEY (name))"))
}

func TestShedLockOnSQL(t *testing.T) {
	t.Parallel()
	east, west := must(time.LoadLocation("Asia/Shanghai")), must(time.LoadLocation("America/Phoenix"))
	for mode, config := range map[string]javaConfig{
		"database time": {},
		"UTC":           {jvm: east, withTimeZone: time.UTC},
		"east":          {jvm: east, serverTimezone: time.UTC},
		"west":          {old: true, jvm: east, serverTimezone: west},
	} {
		for _, c := range []struct{ kind, session string }{{"postgres", ""}, {"mysql", ""}, {"mysql", "+08:00"}} {
			t.Run(mode+"/"+c.kind+c.session, func(t *testing.T) {
				w := newWorld(t, c.kind)
				java := &sqlPeer{db: w.db, name: w.name, zone: config.zone(), old: config.old, now: time.Now}
				options := []sqlstore.LockOption{sqlstore.LockZone(cmp.Or(config.zone(), time.UTC))}
				if c.session != "" {
					java.db, options = w.pool(sessionZone(c.session)), append(options, sqlstore.LockSessionZone(c.session))
				}
				n := w.node(onSQL(w.db, options...))
				if mode == "east" { // weft makes the table and the row
					n.tries(nil)
				} else {
					w.createAsJavaDoes()
				}
				n.takeTurns(java)
			})
		}
	}
}

func TestATableThatHasAPeersRowsNeedsAZone(t *testing.T) {
	on(t, "postgres mysql", func(w *world) {
		early := w.node(w.store())
		java := &sqlPeer{db: w.db, name: w.name, zone: must(time.LoadLocation("America/New_York")), now: time.Now}
		early.tries(nil)
		w.deleteLock()
		equal(w, java.lock(10*time.Minute), true)
		w.says(early.try(w.Context()), "pass sqlstore.LockZone")
		w.says(w.node(w.store()).Do(w.Context(), lock.Config{Name: "another"}, lock.Assert), "pass sqlstore.LockZone")
	})
}

func TestARowThatContradictsTheZoneStopsLocking(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"Asia/Shanghai", "America/New_York", "Asia/Kathmandu"} {
		t.Run(zone, func(t *testing.T) {
			on(t, "postgres mysql", func(w *world) {
				n := w.node(onSQL(w.db, sqlstore.LockZone(must(time.LoadLocation("Asia/Kolkata")))))
				n.tries(nil)
				w.deleteLock()
				equal(w, (&sqlPeer{db: w.db, name: w.name, zone: must(time.LoadLocation(zone)), now: time.Now}).lock(time.Minute), true)
				for range 2 {
					w.says(n.try(w.Context()), "correct sqlstore.LockZone")
				}
			})
		})
	}
}

func TestATableInCapitalsIsNotPassedOver(t *testing.T) {
	on(t, "mysql", func(w *world) {
		w.createAsJavaDoes()
		must(w.db.Exec("RENAME TABLE shedlock TO SHEDLOCK"))
		w.says(w.node(w.store()).try(w.Context()), "pass sqlstore.LockTable")
		w.createAsJavaDoes() // as the first release would have
		w.says(w.node(w.store()).try(w.Context()), "pass sqlstore.LockTable")
		w.node(onSQL(w.db, sqlstore.LockTable("SHEDLOCK"), sqlstore.LockZone(time.UTC))).takeTurns(&sqlPeer{db: w.db, name: w.name, upper: true})
	})
}

func TestShedLockOnRedis(t *testing.T) {
	on(t, "redis cluster", func(w *world) {
		w.node(onRedis(w.redis[0].URL(), redisstore.LockKeys("locks", "live"))).takeTurns(&redisPeer{w: w, key: "locks:live:" + w.name, safe: true})
		n, key := w.node(w.store()), "job-lock:default:"+w.name
		w.is(n.holds(patience, func(context.Context) {
			equal(w, regexp.MustCompile(`^ADDED:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z@.+:\w+$`).MatchString(w.command("GET", key)), true)
		}), nil)
		n.takeTurns(&redisPeer{w: w, key: key})
	})
}
