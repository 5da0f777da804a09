package dedupe_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/wefttest"
)

// A mailbox is a line that keeps what is posted until it is delivered.
type mailbox struct {
	*line
	posted []func()
}

func (m *mailbox) PostSwap(key, old, next string, ttl time.Duration, then func(string, error)) {
	m.posted = append(m.posted, func() { then(m.Swap(context.Background(), key, old, next, ttl)) })
}

func (m *mailbox) deliver() {
	for _, swap := range m.posted {
		swap()
	}
	m.posted = nil
	synctest.Wait()
}

// withMailbox runs a test with a guard whose store is a [dedupe.Poster].
func withMailbox(t *testing.T, within time.Duration, test func(*rig, *mailbox, *dedupe.Guard)) {
	inShop(t, func(r *rig) {
		m := &mailbox{line: &r.line}
		g, err := dedupe.New(wefttest.NewOn(r.T, dedupe.UseStore(m)), dedupe.Config{Name: "orders", Within: within})
		is(r, err, nil)
		defer m.deliver()
		test(r, m, g)
	})
}

func TestSuccessIsNotWaitedForWhileTheLeaseCoversItsWindow(t *testing.T) {
	withMailbox(t, 5*time.Second, func(r *rig, m *mailbox, g *dedupe.Guard) {
		is(r, g.Do(ann, dedupe.Submission{Key: "delivered"}, nothing), nil)
		m.deliver()
		is(r, g.Do(ann, dedupe.Submission{Key: "late"}, nothing), nil)
		time.Sleep(5*time.Second - 1)
		is(r, g.Do(ann, dedupe.Submission{Key: "delivered"}, nothing), dedupe.ErrDuplicate)
		time.Sleep(time.Nanosecond)
		is(r, g.Do(ann, dedupe.Submission{Key: "delivered"}, nothing), nil)
		is(r, g.Do(ann, dedupe.Submission{Key: "late"}, nothing), dedupe.ErrInProgress)
	})
}

func TestEndThatTheLeaseCannotStandInForIsWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		within, takes time.Duration
		end           func(*dedupe.Attempt)
	}{
		"a long window":  {15 * time.Second, 0, func(a *dedupe.Attempt) { a.Succeed(ann, nil) }},
		"a slow attempt": {5 * time.Second, 10 * time.Second, func(a *dedupe.Attempt) { a.Succeed(ann, nil) }},
		"a result":       {time.Second, 0, func(a *dedupe.Attempt) { a.Succeed(ann, []byte{}) }},
		"a failure":      {time.Second, 0, func(a *dedupe.Attempt) { a.Fail(ann) }},
	} {
		withMailbox(t, c.within, func(r *rig, m *mailbox, g *dedupe.Guard) {
			attempt, _, err := g.Begin(ann, dedupe.Submission{Key: "k"})
			is(r, err, nil)
			time.Sleep(c.takes)
			if c.end(attempt); len(m.posted) > 0 {
				r.Errorf("the end of %s was posted", name)
			}
		})
	}
}

func TestPostedSuccessOutlastsAnOutageAndALostRecord(t *testing.T) {
	for name, fault := range map[string]func(*line){"outage": func(l *line) { l.down.Store(true) }, "loss": (*line).wipe} {
		withMailbox(t, 5*time.Second, func(r *rig, m *mailbox, g *dedupe.Guard) {
			is(r, g.Do(ann, dedupe.Submission{Key: name}, nothing), nil)
			fault(m.line)
			m.deliver()
			r.down.Store(false)
			time.Sleep(4 * time.Second)
			is(r, newGuard(r, r.app).Do(ann, dedupe.Submission{Key: name}, nothing), dedupe.ErrDuplicate)
			time.Sleep(time.Second)
			is(r, g.Do(ann, dedupe.Submission{Key: name}, nothing), nil)
		})
	}
}

func TestWritesThatOutliveARollbackStillRefuseDuplicates(t *testing.T) {
	inShop(t, func(r *rig) {
		g := newGuard(r, r.app)
		inside, outer := weft.WithTransaction(ann, struct{}{})
		is(r, g.Do(inside, dedupe.Submission{Key: "own"}, func(ctx context.Context) error {
			ctx, own := weft.WithTransaction(ctx, struct{}{})
			weft.NoteWrite(ctx, own)
			return own.Settle(true)
		}), nil)
		is(r, g.Do(inside, dedupe.Submission{Key: "joined"}, func(ctx context.Context) error { weft.NoteWrite(ctx, outer); return nil }), nil)
		is(r, outer.Settle(false), nil)
		is(r, g.Do(ann, dedupe.Submission{Key: "own"}, nothing), dedupe.ErrDuplicate)
		is(r, g.Do(ann, dedupe.Submission{Key: "joined"}, nothing), nil)
	})
}

// It is on the real clock, as the fake one stands still while Stop waits for a mutex.
func TestStopWaitsForAPostedSuccessAndReportsItsFailure(t *testing.T) {
	m := &mailbox{line: &line{}}
	m.wipe()
	app := wefttest.NewOn(t, dedupe.UseStore(m))
	g, err := dedupe.New(app, dedupe.Config{Name: "orders", Within: 10 * time.Second})
	is(t, err, nil)
	is(t, g.Do(ann, dedupe.Submission{Key: "k"}, nothing), nil)
	m.down.Store(true)
	time.AfterFunc(20*time.Millisecond, m.posted[0])
	is(t, app.Stop(t.Context()), errDown)
}

func TestSuccessReportedAfterItsRollbackIsAFailure(t *testing.T) {
	inShop(t, func(r *rig) {
		g, s := newGuard(r, r.app), dedupe.Submission{Key: "k"}
		inside, outcome := weft.WithTransaction(ann, struct{}{})
		attempt, _, err := g.Begin(inside, s)
		is(r, err, nil)
		is(r, outcome.Settle(false), nil)
		attempt.Succeed(inside, nil)
		is(r, g.Do(ann, s, nothing), nil)
	})
}
