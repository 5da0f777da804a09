package receipts

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/tx"
	"github.com/weft/weft/web"
)

func TestAKeyRunsOnceOnNodesThatShareOnlyTheDatabase(t *testing.T) {
	each(t, func(w *world) {
		nodes := []node{w.node(), w.node(), w.node()}
		var runs atomic.Int32
		var callers sync.WaitGroup
		for i := range 12 {
			callers.Go(func() {
				for key := range 10 {
					_, err := nodes[i%3].Pay(ann, fmt.Sprint("t", key), 1, func(context.Context) error { runs.Add(1); return nil })
					if err != nil && !errors.Is(err, dedupe.ErrInProgress) {
						w.Error(err)
					}
				}
			})
		}
		callers.Wait()
		equal(w, runs.Load(), 10)
		for key := range 10 {
			token := fmt.Sprint("t", key)
			equal(w, must(nodes[0].Pay(ann, token, 1, nil)), must(nodes[1].Pay(ann, token, 1, nil)))
			w.fails(dedupe.ErrKeyReused)(w.node().Pay(ann, token, 2, nil))
			w.once(nodes[2], token)
		}
	})
}

func TestADuplicateOfARunningAttemptIsRefusedAndARollbackFreesTheKey(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.fails(errBody)(a.Pay(ann, "t1", 250, func(context.Context) error {
			w.fails(dedupe.ErrInProgress)(a.Pay(ann, "t1", 250, nil))
			w.fails(dedupe.ErrInProgress)(b.Pay(ann, "t1", 250, nil))
			w.gives(1)(b.Pay(ann, "t2", 1, nil))
			return errBody
		}))
		w.gives(251)(b.Pay(ann, "t1", 250, nil))
	}, networked...)
}

func TestOnlyWorkUnderATransactionRunsWhileRedisIsDown(t *testing.T) {
	each(t, func(w *world) {
		redis := shared.Redis(w)
		link := servertest.Proxy(w, redis.Addr())
		a, b := w.node(onRedis(redis.URLVia(link.Addr()))), w.node(w.redis())
		w.gives(1)(a.PayInside(ann, "inside", 1, nil))
		w.seesBalance(b, 1)
		link.Refuse()
		for range 2 {
			w.gives(251)(a.Pay(ann, "t1", 250, nil))
			w.gives(1)(a.PayInside(ann, "inside", 1, nil))
		}
		w.fails(weft.Unavailable)(a.PayBare(ann, "bare", 1, nil))
		w.seesBalance(b, 251) // which has taken the eviction over
		w.gives(251)(b.Pay(ann, "t1", 250, nil))
		w.once(b, "t1")
	})
}

func TestWithoutReceiptsNothingRunsWhileRedisIsDown(t *testing.T) {
	each(t, func(w *world) {
		redis := shared.Redis(w)
		link := servertest.Proxy(w, redis.Addr())
		n := w.node(onRedis(redis.URLVia(link.Addr())), func(s *settings) { s.source.NoReceipts = true })
		w.gives(250)(n.Pay(ann, "t1", 250, nil))
		link.Refuse()
		w.fails(weft.Unavailable)(n.Pay(ann, "t1", 250, nil))
		link.Restore()
		w.once(n, "t1")
		equal(w, w.count("weft_schema WHERE component = 'receipt'"), 0)
	})
}

// That is all that the first release did.
func TestARecordThatIsOnlyInRedisStillCounts(t *testing.T) {
	each(t, func(w *world) {
		old := w.node(w.redis(), func(s *settings) { s.source.NoReceipts = true })
		w.gives(250)(old.Pay(ann, "t1", 250, nil))
		w.gives(250)(w.node(w.redis()).Pay(ann, "t1", 250, nil))
		w.once(old, "t1")
	})
}

func TestAFailureBlocksTheRetryOnlyIfItHasWritten(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		guard := must(dedupe.New(n.app, dedupe.Config{Name: "work", Within: time.Hour}))
		exec := func(statement string) work {
			return func(ctx context.Context) error { _ = n.exec(ctx, statement); return nil }
		}
		inTx := func(body work) work {
			return func(ctx context.Context) error { _ = tx.Do(ctx, n.db, tx.Options{}, body); return nil }
		}
		insert, read := exec("INSERT INTO payments VALUES ('x', 1)"), func(ctx context.Context) error { _, err := n.sum(ctx); return err }
		for name, c := range map[string]struct {
			work work
			want error
		}{
			"a read":                   {read, nil},
			"an update of no row":      {exec("UPDATE payments SET cents = 1 WHERE cents < 0"), nil},
			"a write that was refused": {exec("INSERT INTO payments VALUES (NULL, NULL)"), nil},
			"a transaction that read":  {inTx(read), nil},
			"a rollback":               {inTx(func(ctx context.Context) error { return errors.Join(insert(ctx), errBody) }), nil},
			"a write":                  {insert, dedupe.ErrDuplicate},
			"a transaction that wrote": {inTx(insert), dedupe.ErrDuplicate},
		} {
			s := dedupe.Submission{Key: name}
			w.is(guard.Do(ann, s, func(ctx context.Context) error { return errors.Join(c.work(ctx), errBody) }), errBody)
			if err := guard.Do(ann, s, inTx(read)); !errors.Is(err, c.want) {
				w.Errorf("after %s: got %v, want %v", name, err, c.want)
			}
		}
	})
}

func TestACommittedInnerTransactionBlocksTheRetryOnEveryNode(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.fails(errBody)(a.PayInside(ann, "inside", 1, fail))
		w.fails(dedupe.ErrDuplicate)(b.PayInside(ann, "inside", 1, nil))
		w.flush(a)
		equal(w, w.count("weft_audit WHERE status = 1 AND error LIKE '%work was committed%'"), 1)
		if w.db.Kind != servers.SQLite {
			w.fails(errBody)(a.PayAside(ann, "aside", 1, fail))
			w.fails(dedupe.ErrDuplicate)(b.PayAside(ann, "aside", 1, nil))
			w.gives(3)(a.PayAside(ann, "whole", 1, nil))
			w.gives(3)(b.PayAside(ann, "whole", 1, nil))
			w.once(a, "whole")
		}
	})
}

func TestCallsInOneTransactionCommitTheirKeysWithIt(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.gives(1)(b.Pay(ann, "earlier", 1, nil))
		inTx := func(ctx context.Context, p tx.Propagation, body work) error {
			return tx.Do(ctx, a.db, tx.Options{Propagation: p}, body)
		}
		w.must(inTx(ann, tx.Required, func(ctx context.Context) error {
			w.gives(1)(a.Pay(ctx, "earlier", 1, nil)) // a replay leaves the transaction fit to commit
			w.is(inTx(ctx, tx.Nested, func(ctx context.Context) error { must(a.Pay(ctx, "undone", 1, nil)); return errBody }), errBody)
			for i := range 40 {
				w.gives(i + 2)(a.Pay(ctx, fmt.Sprint("t", i), 1, nil))
			}
			return nil
		}))
		for i := range 40 {
			w.gives(i + 2)(b.Pay(ann, fmt.Sprint("t", i), 1, nil))
		}
		w.gives(42)(b.Pay(ann, "undone", 1, nil))
		for _, token := range []string{"earlier", "t0", "t39", "undone"} {
			w.once(a, token)
		}
	})
}

func TestAKeyThatHasExpiredMakesWayAndKeepsWhatItOwes(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(), w.node()
		w.beforeWrite.Store(new(func([]audit.Record) error { return errBody }))
		began := time.Now()
		w.gives(1)(a.Tip(ann, "t1", nil))
		w.eventually("the window has passed", func() bool { _, err := b.Tip(ann, "t1", nil); return err == nil })
		if took := time.Since(began); took < 900*time.Millisecond {
			w.Errorf("the key was free after %v", took)
		}
		w.beforeWrite.Store(nil)
		w.flush(a)
		equal(w, w.records("t1", audit.StatusSuccess), 2)
	})
}

func TestSerializableTransactionsWithOtherKeysDoNotConflict(t *testing.T) {
	each(t, func(w *world) {
		n := w.node()
		guard := must(dedupe.New(n.app, dedupe.Config{Name: "work"}))
		var claimed, callers sync.WaitGroup
		claimed.Add(4)
		for i := range 4 {
			callers.Go(func() {
				err := tx.Do(ann, n.db, tx.Options{Isolation: tx.Serializable}, func(ctx context.Context) error {
					return guard.Do(ctx, dedupe.Submission{Key: fmt.Sprint(i)}, func(ctx context.Context) error {
						claimed.Done()
						claimed.Wait()
						return n.exec(ctx, "INSERT INTO payments VALUES ('x', 1)")
					})
				})
				if err != nil {
					w.Error(err)
				}
			})
		}
		callers.Wait()
	}, networked...)
}

func TestARouteReplaysItsResponseFromTheDatabase(t *testing.T) {
	each(t, func(w *world) {
		redis := shared.Redis(w)
		link := servertest.Proxy(w, redis.Addr())
		route := func(n node, c web.DedupeConfig) func(key string) *httptest.ResponseRecorder {
			once, audited := must(web.Dedupe(n.app, c)), must(web.Audit(n.app, audit.Operation{Title: "Route"}))
			h := must(web.New(n.app, web.Config{})).Wrap(audited(once(web.Handle(func(r *http.Request) (payment, error) {
				return n.Record(r.Context(), r.Header.Get("Idempotency-Key"), 1, nil)
			}))))
			return func(key string) *httptest.ResponseRecorder {
				r, response := httptest.NewRequestWithContext(ann, http.MethodPost, "/pay", nil), httptest.NewRecorder()
				r.Header.Set("Idempotency-Key", key)
				h.ServeHTTP(response, r)
				return response
			}
		}
		a, cutOff := w.node(), w.node(onRedis(redis.URLVia(link.Addr())))
		first := route(a, web.DedupeConfig{})("k1")
		equal(w, first.Code, http.StatusOK)
		link.Refuse()
		for _, n := range []node{w.node(), cutOff} {
			again := route(n, web.DedupeConfig{})("k1")
			equal(w, fmt.Sprint(again.Code, again.Body, again.Header().Get("Idempotent-Replayed"), again.Header().Get("Cache-Control")),
				fmt.Sprint(first.Code, first.Body, "true", ""))
			w.flush(n)
		}
		equal(w, route(cutOff, web.DedupeConfig{})("k2").Code, http.StatusServiceUnavailable)
		for range 2 {
			equal(w, route(cutOff, web.DedupeConfig{Transactional: true})("k2").Code, http.StatusOK)
		}
		link.Restore()
		w.flush(a)
		w.flush(cutOff)
		equal(w, w.count("payments"), 2)
		equal(w, w.count("weft_audit WHERE status = 0 AND result LIKE '%Balance%'"), 2)
		equal(w, w.count("weft_audit WHERE status = 0"), 2)
	})
}

func TestWhenAndByTenant(t *testing.T) {
	each(t, func(w *world) {
		as := func(tenant, user string) context.Context {
			return weft.WithCaller(w.Context(), weft.Caller{Tenant: tenant, User: user})
		}
		a, b := w.node(), w.node()
		w.gives(1)(a.Charge(as("acme", "ann"), "t1", 1))
		w.gives(1)(b.Charge(as("acme", "bob"), "t1", 1))
		w.gives(2)(b.Charge(as("other", "ann"), "t1", 1))
		w.fails(dedupe.ErrEmptyKey)(a.Charge(as("acme", "ann"), " ", 1))
		_, err := a.Charge(ann, "t1", 1)
		equal(w, weft.CodeOf(err), weft.Internal)
		w.gives(1)(a.Charge(ann, "unguarded", -1))
		w.gives(0)(a.Charge(ann, "unguarded", -1))
	})
}
