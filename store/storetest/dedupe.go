package storetest

import (
	"bytes"
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
)

// Dedupe checks what every store must do for the submissions of one App.
func Dedupe(t *testing.T, store weft.Option) { t.Helper(); dedupeTests.run(t, store, oneNode) }

// SharedDedupe runs the tests of [Dedupe] with their calls spread over two nodes.
func SharedDedupe(t *testing.T, store weft.Option) {
	t.Helper()
	dedupeTests.run(t, store, twoNodes)
}

var dedupeTests = suite{
	"FiftyDuplicatesRunOnce":      duplicatesRunOnce,
	"SubmissionsAreKeptApart":     submissionsApart,
	"FailureCanBeRetriedAtOnce":   failureRetried,
	"WindowBeginsWithTheSuccess":  windowFollowsSuccess,
	"ResultIsReplayedWhole":       resultReplayed,
	"TransactionDecidesTheResult": transactionDecides,
}

// guards returns one guard as the first node and the last have it.
func (f *fleet) guards(name string, within time.Duration) (a, b *dedupe.Guard) {
	f.Helper()
	config := dedupe.Config{Name: name, Within: within}
	a, errA := dedupe.New(f.a, config)
	b, errB := dedupe.New(f.b, config)
	f.must(errors.Join(errA, errB))
	return a, b
}

// submits checks the outcome of a submission whose work succeeds.
func (f *fleet) submits(ctx context.Context, g *dedupe.Guard, key string, want error) {
	f.Helper()
	ran := false
	if err := g.Do(ctx, dedupe.Submission{Key: key}, func(context.Context) error { ran = true; return nil }); !errors.Is(err, want) || ran != (want == nil) {
		f.Errorf("submission %q: got %v, want %v; it ran: %t", key, err, want, ran)
	}
}

func duplicatesRunOnce(f *fleet) {
	a, b := f.guards("g", time.Hour)
	var runs, refusals atomic.Int64
	together(50, func(i int) {
		err := []*dedupe.Guard{a, b}[i%2].Do(f.as("", "ann"), dedupe.Submission{Key: "k"}, func(context.Context) error { runs.Add(1); return nil })
		if errors.Is(err, dedupe.ErrDuplicate) {
			refusals.Add(1)
		}
	})
	equal(f, "runs and refusals", []int64{runs.Load(), refusals.Load()}, []int64{1, 49})
}

func submissionsApart(f *fleet) {
	a, b := f.guards("g", time.Hour)
	for _, ctx := range []context.Context{f.as("", "ann"), f.as("", "bob"), f.as("acme", "ann")} {
		keys := []string{"k", "K", "{k}", "键\x00\r\n"}
		for _, key := range keys {
			f.submits(ctx, a, key, nil)
		}
		for _, key := range keys {
			f.submits(ctx, b, key, dedupe.ErrDuplicate)
		}
	}
	renamed, _ := f.guards("other", time.Hour)
	f.submits(f.as("", "ann"), renamed, "k", nil)
	foreign, _ := f.stranger().guards("g", time.Hour)
	f.submits(f.as("", "ann"), foreign, "k", nil)
}

func failureRetried(f *fleet) {
	a, b := f.guards("g", time.Hour)
	ctx, hangUp := context.WithCancel(f.as("", "ann"))
	defer hangUp()
	equal(f, "error", a.Do(ctx, dedupe.Submission{Key: "k"}, func(context.Context) error { hangUp(); return ctx.Err() }), context.Canceled)
	f.submits(f.as("", "ann"), b, "k", nil)
}

func windowFollowsSuccess(f *fleet) {
	const within = 200 * time.Millisecond
	a, b := f.guards("g", within)
	ctx := f.as("", "ann")
	var succeeded time.Time
	f.must(a.Do(ctx, dedupe.Submission{Key: "k"}, func(context.Context) error {
		time.Sleep(2 * within)
		f.submits(ctx, b, "k", dedupe.ErrInProgress)
		succeeded = time.Now()
		return nil
	}))
	duplicate := func() error {
		return b.Do(ctx, dedupe.Submission{Key: "k"}, func(context.Context) error { return nil })
	}
	err := duplicate()
	// A posted success reaches the store a little later, but long before its lease ends.
	for errors.Is(err, dedupe.ErrInProgress) && time.Since(succeeded) < 25*within {
		time.Sleep(time.Millisecond)
		err = duplicate()
	}
	equalUnlessSlow(f, "it is still in progress", errors.Is(err, dedupe.ErrInProgress), false)
	if age := time.Since(succeeded); !errors.Is(err, dedupe.ErrDuplicate) && (err != nil || age < within-clockSlack) {
		f.Errorf("a duplicate got %v, %v after the success", err, age)
	}
	if err != nil { // or else it came late, and has begun a window of its own
		time.Sleep(within + clockSlack)
		f.submits(ctx, b, "k", nil)
	}
}

func resultReplayed(f *fleet) {
	a, b := f.guards("g", time.Minute)
	for key, result := range map[string][]byte{"empty": {}, "binary": {0, 0xff, '\r', '\n'}, "largest": make([]byte, dedupe.MaxResultBytes)} {
		s := dedupe.Submission{Key: key, Fingerprint: "body"}
		ctx, hangUp := context.WithCancel(f.as("", "ann"))
		attempt, _, err := a.Begin(ctx, s)
		hangUp()
		f.must(err)
		attempt.Succeed(ctx, result)

		duplicate, got, err := b.Begin(f.as("", "ann"), s)
		if duplicate != nil || err != nil || !bytes.Equal(got, result) {
			f.Errorf("%s: got %d bytes and %v, want %d bytes; it ran again: %t", key, len(got), err, len(result), duplicate != nil)
		}
		f.submits(f.as("", "ann"), b, key, dedupe.ErrKeyReused)
		f.submits(f.as("", "bob"), b, key, nil)
	}
}

func transactionDecides(f *fleet) {
	a, b := f.guards("g", time.Hour)
	ann := f.as("", "ann")
	for key, after := range map[string]error{"rollback": nil, "commit": dedupe.ErrDuplicate} {
		inside, outcome := weft.WithTransaction(ann, struct{}{})
		f.submits(inside, a, key, nil)
		f.submits(ann, b, key, dedupe.ErrInProgress)
		f.must(outcome.Settle(key == "commit"))
		f.submits(ann, b, key, after)
	}
}
