package wide

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

// A store is where a feature keeps its state.
type store struct {
	name string
	most int // keys or items that it takes in a few seconds
}

var (
	memory   = store{"memory", 1_000_000}
	bounded  = store{"bounded", 1_000_000} // memory with its default bounds, which a million keys exceed
	redis    = store{"redis", 1_000_000}
	tiered   = store{"tiered", 1_000_000} // Redis, with a cache's entries in memory too
	postgres = store{"postgres", 10_000}
	sqlFleet = store{"sqlstore", 100_000} // sqlstore.Use on PostgreSQL

	inMemory = []store{memory}
	onBoth   = []store{memory, redis}
)

// roomy is a bound on memory that no sweep reaches, so that every key is kept.
const roomy = 4 << 30

// A rig is a cell that has been set up.
type rig struct {
	cell
	tb     testing.TB
	app    *weft.App
	source *source
	op     op

	// A sweep's setUp may change these.
	caller   weft.Caller
	callers  []int
	onlyHits bool                        // once warm, the source must not be asked
	settle   func(context.Context) error // waits, in the timed span, for work left behind

	warmed     bool
	done       int
	heapPerKey float64
}

func newRig(tb testing.TB, c cell) *rig {
	r := &rig{
		cell: c, tb: tb, callers: []int{1, 64}, settle: nothing,
		caller: weft.Caller{User: "7", Name: "ada", Addr: netip.MustParseAddr("192.0.2.1")},
	}
	const lineBytes = 100
	one := line{SKU: 4_006_381_333_931, Note: "Leave it with Ann O'Brien at the Hangzhou office, 3rd floor, by six"}
	r.source = &source{lines: slices.Repeat([]line{one}, r.bytes()/lineBytes)}
	return r
}

func nothing(context.Context) error { return nil }

// bytes returns the size of a value.
func (c cell) bytes() int {
	if c.unit == inBytes {
		return c.size
	}
	return 100
}

// text returns text of a value's size.
func (c cell) text() string { return strings.Repeat("lorem ipsu", c.bytes()/10) }

// keys returns how many keys are in use.
func (c cell) keys() int {
	switch c.unit {
	case inKeys:
		return c.size
	case inBytes:
		return 64
	}
	return 1
}

// key visits every key once in each round, in an order that no prefetcher follows.
func (c cell) key(i int) int { return i * 7919 % c.keys() }

// newApp gives the rig an App on the cell's store, which is started after setUp.
func (r *rig) newApp(options ...weft.Option) *weft.App {
	r.app = must(weft.New("wide", append(options, r.storeOption())...))(r)
	r.tb.Cleanup(func() { r.check(r.app.Stop(context.Background())) })
	return r.app
}

func (r *rig) storeOption() weft.Option {
	local := memstore.Use(memstore.CacheBytes(roomy), memstore.DedupeBytes(roomy), memstore.LimitKeys(2*memory.most))
	switch r.store {
	case redis, tiered:
		server := shared.Redis(r.tb)
		r.tb.Cleanup(func() { must(server.Do("FLUSHALL"))(r) })
		return redisstore.Use(server.URL(), redisstore.CacheBytes(roomy), redisstore.Timeout(time.Minute))
	case sqlFleet:
		return sqlstore.Use(r.sqlConfig(), sqlstore.CacheBytes(roomy))
	case bounded:
		return memstore.Use()
	case postgres:
		return weft.Options(local, sqlstore.Locks(r.sqlConfig()))
	}
	return local
}

// database returns an empty PostgreSQL database.
func (r *rig) database() *sql.DB {
	db := servertest.Database(r.tb, shared.Server(r.tb, servers.Postgres))
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	return db.DB
}

func (r *rig) sqlConfig() sqlstore.Config {
	return sqlstore.Config{DB: r.database(), Dialect: dialect.Postgres, Timeout: time.Minute}
}

func (r *rig) check(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

func must[T any](value T, err error) func(*rig) T {
	return func(r *rig) T {
		r.tb.Helper()
		r.check(err)
		return value
	}
}

// expect returns an error unless an operation has succeeded with the wanted result.
func expect[T comparable](got, want T, err error) error {
	if err == nil && got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return err
}

// whole is expect for the source's order with the given id.
func (r *rig) whole(o order, id int, err error) error {
	return expect([2]int{o.ID, len(o.Lines)}, [2]int{id, len(r.source.lines)}, err)
}

// refused returns an error unless an operation has ended with the wanted one.
func refused(err, want error) error {
	if errors.Is(err, want) {
		return nil
	}
	return errors.Join(fmt.Errorf("want the error: %w", want), err)
}
