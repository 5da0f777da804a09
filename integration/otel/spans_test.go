package otel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/otelweft"
	"github.com/weft/weft/schedule"
)

func fails(err error) func(context.Context) error { return func(context.Context) error { return err } }

func TestSpanIsOutermostAndParentOfInnerCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		ctx, request := w.tracer.Start(w.ann(), "GET /price")
		must(w.Price(ctx, "tea"))
		must(w.Price(ctx, "tea"))
		_, _ = w.Price(t.Context(), "tea")

		spans := w.spans("Shop.Price", 3)
		miss, hit, denied := spans[0], spans[1], spans[2]
		equal(t, "a hit's parent", hit.Parent().SpanID(), request.SpanContext().SpanID())
		equal(t, "the function", attributeOf(hit, "code.function.name"), shopType+"Price")
		equal(t, "a success's code", attributeOf(hit, "weft.code"), "")
		equal(t, "the loader's parent", w.spans("Shop.Run", 1)[0].Parent().SpanID(), miss.SpanContext().SpanID())
		equal(t, "a denial's code", attributeOf(denied, "weft.code"), "unauthenticated")
	})
}

func TestOnlyTheServicesFaultsAreErrorsAndNoTextIsKept(t *testing.T) {
	for _, c := range []struct {
		work        func(context.Context) error
		code, fault string
	}{
		{fails(weft.Errorf(weft.Invalid, "hunter2")), "invalid", ""},
		{fails(weft.Unauthenticated), "unauthenticated", ""},
		{fails(weft.Forbidden), "forbidden", ""},
		{fails(weft.NotFound), "not_found", ""},
		{fails(weft.Conflict), "conflict", ""},
		{fails(weft.TooLarge), "too_large", ""},
		{fails(weft.RateLimited), "rate_limited", ""},
		{fails(context.Canceled), "canceled", ""},
		{fails(context.DeadlineExceeded), "timeout", "timeout"},
		{fails(weft.Wrap(weft.Unavailable, "down", errors.New("hunter2"))), "unavailable", "unavailable"},
		{fails(errors.New("hunter2")), "internal", "internal"},
		{func(context.Context) error { panic("hunter2") }, "internal", "panic"},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t)
			weft.Protect(func() error { return w.Run(w.ann(), c.work) }, func(err error) { equal(t, "the code", string(weft.CodeOf(err)), c.code) })
			span := w.spans("Shop.Run", 1)[0]
			equal(t, "weft.code", attributeOf(span, "weft.code"), c.code)
			equal(t, "error.type", attributeOf(span, "error.type"), c.fault)
			equal(t, c.code+" as an error", span.Status().Code == codes.Error, c.fault != "")

			must(w.Price(w.ann(), "hunter2"))
			if all := fmt.Sprint(tracetest.SpanStubsFromReadOnlySpans(w.recorder.Ended())); strings.Contains(all, "hunter2") || strings.Contains(all, "ann-4711") {
				t.Errorf("a span tells too much: %s", all)
			}
		})
	}
}

func TestAnnotatorAddsWhatIsLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, otelweft.WithAnnotator(func(ctx context.Context, span trace.Span, err error) {
			span.SetAttributes(attribute.String("note", weft.CallerFrom(ctx).User+": "+err.Error()))
		}))
		_ = w.Run(w.ann(), fails(errors.New("oops")))
		equal(t, "the note", attributeOf(w.spans("Shop.Run", 1)[0], "note"), "ann-4711: oops")
	})
}

func TestTaskIsLinkedToTheSpanThatSubmittedIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		ctx, request := w.tracer.Start(baggage.ContextWithBaggage(w.ann(), must(baggage.Parse("plan=gold"))), "POST /orders")
		w.Later(ctx, func(ctx context.Context) error {
			equal(t, "the baggage", baggage.FromContext(ctx).String(), "plan=gold")
			time.Sleep(time.Second)
			return nil
		})
		async.After(ctx, must(async.New(w.app, "")), time.Second, func(ctx context.Context) (int, error) { return w.Price(ctx, "tea") })
		request.End()
		time.Sleep(2 * time.Second)
		_ = w.Run(w.ann(), func(ctx context.Context) error { w.Later(ctx, fails(nil)); return nil })
		synctest.Wait()

		equal(t, "the parent of a function's call", w.spans("Shop.Price", 1)[0].Parent().SpanID(), request.SpanContext().SpanID())
		submitters := []trace.SpanContext{request.SpanContext(), w.spans("Shop.Run", 2)[1].SpanContext()}
		for i, task := range w.spans("Shop.Later", 2) {
			equal(t, "in the submitter's trace", task.Parent().Equal(submitters[i]), true)
			equal(t, "linked", len(task.Links()) == 1 && task.Links()[0].SpanContext.Equal(submitters[i]), true)
			equal(t, "the kind", task.SpanKind(), trace.SpanKindConsumer)
		}
	})
}

func TestUnsampledRequestHasNoSpansInTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		unsampled := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{1}, Remote: true})
		must(w.Later(trace.ContextWithSpanContext(w.ann(), unsampled), fails(nil)).Wait(t.Context()))
		w.spans("Shop.Later", 0)
	})
}

func TestEachScheduledRunIsItsOwnTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		time.Sleep(26 * time.Hour)
		ctx, request := w.tracer.Start(t.Context(), "POST /jobs/nightly/run")
		must(must(schedule.Of(w.app)).RunNow(ctx, "nightly"))

		traces := map[trace.TraceID]bool{request.SpanContext().TraceID(): true}
		for i, run := range w.spans("Shop.Purge", 3) {
			traces[run.SpanContext().TraceID()] = true
			equal(t, "the job", attributeOf(run, "weft.job"), "nightly")
			equal(t, "having a parent", run.Parent().IsValid(), false)
			equal(t, "an inner call's parent", w.spans("Shop.Run", 3)[i].Parent().SpanID(), run.SpanContext().SpanID())
		}
		equal(t, "the number of traces", len(traces), 4)
	})
}

func TestBadSetUpIsRefused(t *testing.T) {
	for want, option := range map[string]weft.Option{
		"once":   weft.Options(otelweft.Use(), otelweft.Use()),
		"is nil": otelweft.Use(otelweft.WithMeterProvider(nil)),
	} {
		if _, err := weft.New("shop", option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEnvelopeKeepsTheTraceAndOpensWithoutTracing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		ctx, span := w.tracer.Start(baggage.ContextWithBaggage(w.ann(), must(baggage.Parse("plan=gold"))), "request")
		defer span.End()
		envelope := w.app.Capture(ctx)

		opened := must(newWorld(t).app.Restore(t.Context(), envelope))
		if got := trace.SpanContextFromContext(opened); !got.Equal(span.SpanContext().WithRemote(true)) {
			t.Errorf("the parent is %v, want %v", got, span.SpanContext())
		}
		if got := baggage.FromContext(opened).String(); got != "plan=gold" {
			t.Errorf("the baggage is %q", got)
		}
		if _, err := must(weft.New("untraced")).Restore(t.Context(), envelope); err != nil {
			t.Error(err)
		}
	})
}
