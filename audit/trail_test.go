package audit_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/audit/internal/fixture"
)

// A test in a bubble also fails if a goroutine outlives Stop.

func (r *rig) rename(t testing.TB, count int) {
	t.Helper()
	for i := range count {
		noError(t, r.Rename(t.Context(), int64(i), "Bo"))
	}
}

func TestRecordsLandByThemselvesAfterAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, audit.Config{})
		r.failWith(func(context.Context, []audit.Record) error { panic("a faulty sink") })
		r.rename(t, 5000)
		time.Sleep(time.Hour)
		if s := r.trail.Stats(); s.Backlog != 5000 || s.Outage == nil || strings.Count(r.logged(), "cannot be stored") != 1 {
			t.Fatalf("%+v\n%s", s, r.logged())
		}
		r.failWith(nil)
		time.Sleep(10 * time.Second)
		if s := r.trail.Stats(); s.Backlog != 0 || s.Shipped != 5000 || s.Outage != nil {
			t.Fatalf("%+v", s)
		}
		r.landed(t, 5000)
	})
}

func TestWhatStopLeavesLandsAfterTheRestart(t *testing.T) {
	hang := func(ctx context.Context, _ []audit.Record) error { <-ctx.Done(); return ctx.Err() }
	for within, sink := range map[time.Duration]func(context.Context, []audit.Record) error{time.Second: outage, 5 * time.Second: hang} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, audit.Config{})
			r.rename(t, 3)
			r.landed(t, 3)
			r.failWith(sink)
			r.rename(t, 2500)
			time.Sleep(time.Minute)
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			began := time.Now()
			noError(t, r.app.Stop(ctx))
			if took := time.Since(began); took > within {
				t.Errorf("Stop took %v", took)
			}
			newRig(t, audit.Config{Dir: r.dir}).landed(t, 2500)
		})
	}
}

func TestStopFinishesCallsThatHaveBegunAndRefusesNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, audit.Config{})
		other, err := fixture.New(r.app)
		noError(t, err)
		r.Body = func(ctx context.Context) error {
			time.Sleep(time.Second)
			if err := other.Rename(context.Background(), 3, "new"); !errors.Is(err, weft.ErrStopped) {
				t.Error(err)
			}
			return other.Rename(ctx, 2, "nested")
		}
		go func() { _ = r.Rename(t.Context(), 1, "slow") }()
		synctest.Wait()
		noError(t, r.app.Stop(t.Context()))
		if got := r.landed(t, 2); got[0].Status != audit.StatusSuccess {
			t.Error(got)
		}
	})
}

func TestARecordThatComesAfterStopIsLoggedWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, audit.Config{})
		ctx, tx := weft.WithTransaction(t.Context(), struct{}{})
		noError(t, r.Rename(ctx, 1, "straggler"))
		noError(t, r.app.Stop(t.Context()))
		noError(t, tx.Settle(true))
		if !strings.Contains(r.logged(), "straggler") {
			t.Error(r.logged())
		}
	})
}

func TestAFullJournalRefusesOnlyWorkThatHasNotBegun(t *testing.T) {
	r := newRig(t, audit.Config{MaxBytes: 64 << 10})
	r.failWith(outage)
	other, err := fixture.New(r.app)
	noError(t, err)
	ran := 0
	other.Body = func(context.Context) error { ran++; return nil }
	r.Body = func(ctx context.Context) error {
		for err == nil {
			err = other.Rename(context.Background(), 1, "new")
		}
		return other.Rename(ctx, 2, "nested")
	}
	noError(t, r.Rename(t.Context(), 3, "begun"))
	if s := r.trail.Stats(); weft.CodeOf(err) != weft.Unavailable || s.Refusing == nil || s.Bytes > 65<<10 {
		t.Fatalf("%v, %+v", err, s)
	}
	r.trail.Logout(weft.WithCaller(t.Context(), ann))
	if !strings.Contains(r.logged(), "record.kind=logout") {
		t.Error(r.logged())
	}
	r.failWith(nil)
	r.landed(t, ran+1)
	noError(t, other.Rename(t.Context(), 4, "again"))
}

func TestAnUnwritableJournalRefusesNewWorkAndLosesNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, audit.Config{Dir: filepath.Join(t.TempDir(), "j"), MaxBytes: 64 << 10})
		r.rename(t, 1)
		r.landed(t, 1)
		noError(t, errors.Join(os.Rename(r.dir, r.dir+".away"), os.WriteFile(r.dir, nil, 0o600))) // the next segment cannot be made
		ran := 0
		r.Body = func(context.Context) error { ran++; return nil }
		var err error
		for err == nil {
			err = r.Rename(t.Context(), 1, "Bo")
		}
		if weft.CodeOf(err) != weft.Unavailable || !errors.Is(err, syscall.ENOTDIR) {
			t.Fatal(err)
		}
		r.landed(t, ran)
		noError(t, os.Remove(r.dir)) // which leaves the folder to be made again
		time.Sleep(time.Second)
		r.rename(t, 1)
	})
}

func TestARefusedRecordIsSetAsideAndHoldsUpNothing(t *testing.T) {
	r := newRig(t, audit.Config{})
	const poison = `{"id":77,"name":"Bo"}`
	r.failWith(func(_ context.Context, batch []audit.Record) error {
		if slices.ContainsFunc(batch, func(r audit.Record) bool { return r.Args == poison }) {
			return fmt.Errorf("%w: a check has failed", audit.ErrRefused)
		}
		return nil
	})
	r.rename(t, 200)
	r.landed(t, 199)
	data, err := os.ReadFile(filepath.Join(r.dir, "set-aside.jsonl"))
	noError(t, err)
	var entry struct {
		Format int
		Reason string
		Record audit.Record
	}
	noError(t, json.Unmarshal(data, &entry))
	if entry.Format != 1 || entry.Record.Args != poison || !strings.Contains(r.logged(), entry.Reason) || r.trail.Stats().SetAside != 1 {
		t.Errorf("%+v\n%s", entry, r.logged())
	}
}

func TestResolversRunOffTheCallersPathAndMayFail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked atomic.Int32
		r := newRig(t, audit.Config{
			Locate: func(_ context.Context, addr netip.Addr) (string, error) {
				asked.Add(1)
				time.Sleep(time.Second)
				return "near\x00" + addr.String(), nil
			},
			Department: func(_ context.Context, tenant, user string) (string, error) {
				return map[string]func() string{"1": func() string { return tenant + " sales" }}[user](), nil
			},
		})
		synctest.Wait()
		began := time.Now()
		for _, c := range []weft.Caller{{User: "1", Tenant: "acme", Addr: ann.Addr}, {User: "2"}, ann} {
			noError(t, r.Rename(weft.WithCaller(t.Context(), c), 1, "Bo"))
		}
		if time.Since(began) != 0 {
			t.Error("the calls have waited")
		}
		time.Sleep(time.Minute)
		var got []string
		for _, record := range r.landed(t, 3) {
			got = append(got, record.Department+"|"+record.Location)
		}
		if slices.Sort(got); !slices.Equal(got, []string{"acme sales|near\uFFFD2001:db8::1", "|", "研发|near\uFFFD2001:db8::1"}) || asked.Load() != 1 {
			t.Error(got, asked.Load())
		}
	})
}

func TestSettingsAreChecked(t *testing.T) {
	r := newRig(t, audit.Config{})
	for want, c := range map[string]audit.Config{
		"Dir is blank": {Dir: " ", Sink: r},
		"Sink is nil":  {Dir: t.TempDir()},
		"MaxBytes":     {Dir: t.TempDir(), Sink: r, MaxBytes: 100},
		"in use":       {Dir: r.dir, Sink: r},
		"may write to": {Dir: filepath.Join(r.dir, "lock", "x"), Sink: r},
	} {
		if _, err := weft.New("test", audit.Use(c)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	app, err := weft.New("test")
	noError(t, err)
	if _, err := fixture.New(app); err == nil || !strings.Contains(err.Error(), "audit.Use") {
		t.Error(err)
	}
}

// The files in testdata/format1 must never be written again.
func TestAJournalOfFormat1StillShips(t *testing.T) {
	dir := t.TempDir()
	noError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	var got bytes.Buffer
	r := newRig(t, audit.Config{Dir: dir, Sink: audit.LogSink(slog.New(slog.NewJSONHandler(&got, nil)))})
	noError(t, r.trail.Flush(t.Context()))
	want, err := os.ReadFile("testdata/format1.jsonl")
	noError(t, err)
	if got.String() != string(want) {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func BenchmarkAuditedCall(b *testing.B) {
	r := newRig(b, audit.Config{Sink: audit.SinkFunc(func(context.Context, []audit.Record) error { return nil })})
	ctx := weft.WithCaller(b.Context(), weft.Caller{User: "7", Name: "Ann"})
	b.ReportAllocs()
	for b.Loop() {
		_ = r.Rename(ctx, 1, "Bo")
	}
}

// BenchmarkOutage reports the live heap after a million records have piled up.
func BenchmarkOutage(b *testing.B) {
	for b.Loop() {
		r := newRig(b, audit.Config{Sink: audit.SinkFunc(outage)})
		for _, step := range []int{100_000, 900_000} {
			r.rename(b, step)
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			b.ReportMetric(float64(m.HeapAlloc)/(1<<20), fmt.Sprintf("MiB-at-%d", r.trail.Stats().Backlog))
		}
		noError(b, r.app.Stop(b.Context()))
	}
}
