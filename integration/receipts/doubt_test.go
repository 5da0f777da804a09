package receipts

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	_ "github.com/lib/pq"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

// setting is work that sets a trap, just before the commit.
func setting(proxy *servers.Proxy, trap servers.Trap) work {
	return func(context.Context) error { proxy.SetTrap(trap); return nil }
}

func (w *world) sprung(proxy *servers.Proxy) { w.Helper(); equal(w, proxy.ClearTrap(), false) }

func TestACommitWithoutAReplyGetsItsTrueOutcome(t *testing.T) {
	t.Parallel()
	for name, trap := range map[string]servers.Trap{
		"the reply is lost":        {Text: "commit"},
		"the commit is on its way": {Text: "commit", Delay: time.Second},
		"the commit is lost":       {Text: "commit", Drop: true},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(w *world) {
				proxy, via := w.viaProxy()
				n := w.node(via, w.redis())
				w.seesBalance(n, 0)
				got, err := n.Pay(ann, "t1", 250, setting(proxy, trap))
				if w.sprung(proxy); trap.Drop {
					w.is(err, weft.Unavailable)
					equal(w, errors.Is(err, datasource.ErrInDoubt), false)
					equal(w, w.payments("t1"), 0)
				} else {
					w.gives(250)(got, err)
					equal(w, must(n.Balance(ann)), 250)
				}
				w.gives(250)(n.Pay(ann, "t1", 250, nil))
				w.once(n, "t1")
			}, networked...)
		})
	}
}

func TestADoubtIsSettledWhenTheDatabaseIsBack(t *testing.T) {
	t.Parallel()
	for name, drop := range map[string]bool{"committed": false, "rolled back": true} {
		t.Run(name, func(t *testing.T) {
			each(t, func(w *world) {
				proxy, via := w.viaProxy()
				n := w.node(via, w.redis())
				_, err := n.Pay(ann, "t1", 250, setting(proxy, servers.Trap{Text: "commit", Drop: drop, Refuse: true}))
				w.is(err, datasource.ErrInDoubt)
				w.is(err, weft.Unavailable)
				proxy.Restore()
				w.eventually("the call is recorded", func() bool { return w.count("weft_audit") > 0 })
				w.flush(n)
				equal(w, w.count("weft_audit"), 1)
				equal(w, w.records("t1", audit.StatusSuccess), w.payments("t1"))
				w.gives(250)(n.Pay(ann, "t1", 250, nil))
				w.once(n, "t1")
			}, networked...)
		})
	}
}

func TestAWriteOutsideATransactionThatGetsNoReplyCountsAsDone(t *testing.T) {
	each(t, func(w *world) {
		drivers := []string{w.db.Kind.Driver()}
		if w.db.Kind == servers.Postgres && !w.onPgx {
			drivers = append(drivers, "postgres") // lib/pq, which has database/sql send it again
		}
		for i, driver := range drivers {
			proxy, via := w.viaProxy()
			n := w.node(via, func(s *settings) {
				s.source.DB = servertest.Keep(sql.Open(driver, strings.Replace(w.db.DSN, w.db.Addr, proxy.Addr(), 1)))(w)
			})
			w.seesBalance(n, 250*i)
			// It takes effect after the first eviction.
			proxy.SetTrap(servers.Trap{Text: "'" + driver + "'", Anywhere: true, Delay: 300 * time.Millisecond})
			w.fails(datasource.ErrInDoubt)(n.PayBare(ann, driver, 250, nil))
			must(n.Balance(ann))
			w.fails(dedupe.ErrDuplicate)(n.PayBare(ann, driver, 250, nil))
			w.seesBalance(n, 250*(i+1))
			equal(w, w.payments(driver), 1)
		}
	}, networked...)
}

func TestMySQLDropsAWriteThatItsCallerHasGivenUp(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		other := must(w.db.BeginTx(w.Context(), nil))
		must(other.Exec("SELECT * FROM payments FOR UPDATE")) // which keeps an insert waiting
		ctx, cancel := context.WithCancel(ann)
		go func() {
			defer cancel()
			for waiting := 0; waiting == 0; time.Sleep(10 * time.Millisecond) {
				_ = w.db.QueryRow("SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'INSERT INTO payments%'").Scan(&waiting)
			}
		}()
		w.fails(context.Canceled)(n.PayBare(ctx, "t1", 250, nil))
		w.must(other.Commit())
		w.gives(250)(n.PayBare(ann, "t1", 250, nil))
		w.once(n, "t1")
	}, servers.MySQL)
}

func TestADatabaseThatIsDownIsUnavailable(t *testing.T) {
	each(t, func(w *world) {
		proxy, via := w.viaProxy()
		proxy.Refuse()
		n := w.node(via) // which starts all the same
		for range 2 {
			w.fails(weft.Unavailable)(n.Pay(ann, "t1", 250, nil))
			_, err := n.Balance(ann)
			w.is(err, weft.Unavailable)
			proxy.Restore()
			w.fails(weft.Unavailable)(n.Record(ann, "t0", 1, func(ctx context.Context) error {
				proxy.Refuse()
				_, err := n.sum(ctx)
				return err
			}))
			for range 8 { // uses up the pool's broken connections, on which a write would be in doubt
				_, _ = n.Balance(ann)
			}
			w.fails(weft.Unavailable)(n.PayBare(ann, "t2", 1, nil))
		}
		proxy.Restore()
		w.gives(250)(n.Pay(ann, "t1", 250, nil))
		w.gives(251)(n.PayBare(ann, "t2", 1, nil)) // it had never been sent
	}, networked...)
}
