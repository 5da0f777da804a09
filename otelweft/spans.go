package otelweft

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/weft/weft"
	"github.com/weft/weft/schedule"
)

const (
	functionKey  attribute.Key = "code.function.name"
	errorTypeKey attribute.Key = "error.type"
	codeKey      attribute.Key = "weft.code"
	jobKey       attribute.Key = "weft.job"
)

// tracing returns the advisor that puts a span around each call.
func tracing(c *config) weft.Advisor {
	tracer, isAsync := c.tracers.Tracer(scopeName), weft.HasDirective("async")
	return weft.Advisor{
		Name: "otel", Pointcut: weft.OnMethod("*"), Stage: weft.StageLaunch,
		Observe: func(m weft.Info) weft.Observer {
			return &spans{tracer, m.String(), isAsync(m), []attribute.KeyValue{functionKey.String(m.FullName())}, c.annotate}
		},
	}
}

// spans makes one method's spans. Attributes are set at the end, and only on a
// span that records: as options of Start they would cost every call.
type spans struct {
	tracer     trace.Tracer
	name       string
	async      bool
	attributes []attribute.KeyValue
	annotate   func(context.Context, trace.Span, error)
}

func (s *spans) Begin(ctx context.Context) context.Context {
	if !s.async {
		ctx, _ = s.tracer.Start(ctx, s.name)
		return ctx
	}
	// Kind and link tell a viewer that the parent did not wait.
	submitter := trace.LinkFromContext(ctx)
	ctx, span := s.tracer.Start(ctx, s.name, trace.WithSpanKind(trace.SpanKindConsumer))
	if submitter.SpanContext.IsValid() {
		span.AddLink(submitter)
	}
	return ctx
}

func (s *spans) End(ctx context.Context, err error) {
	span := trace.SpanFromContext(ctx)
	if span.IsRecording() {
		span.SetAttributes(s.attributes...)
		if job := schedule.JobFrom(ctx); job != "" {
			span.SetAttributes(jobKey.String(job))
		}
		if err != nil {
			describe(span, err)
		}
		if s.annotate != nil {
			s.annotate(ctx, span, err)
		}
	}
	span.End()
}

func addEvent(ctx context.Context, e weft.Event) {
	span := trace.SpanFromContext(ctx)
	if !span.IsRecording() || e.Name == weft.EventFailed { // the method's own span has its error
		return
	}
	attributes := []attribute.KeyValue{nameKey.String(e.Of)}
	if e.Err != nil {
		attributes = append(attributes, codeKey.String(string(weft.CodeOf(e.Err))))
	}
	if e.Wait > 0 {
		attributes = append(attributes, attribute.Float64("weft.wait", e.Wait.Seconds()))
	}
	span.AddEvent("weft."+e.Name, trace.WithAttributes(attributes...))
}

// describe records an error's code. Its text may hold anything, and stays out.
func describe(span trace.Span, err error) {
	code := weft.CodeOf(err)
	span.SetAttributes(codeKey.String(string(code)))
	if !code.IsFault() {
		return
	}
	kind := string(code)
	if _, recovered := errors.AsType[*weft.PanicError](err); recovered || errors.Is(err, weft.ErrPanicking) {
		kind = "panic"
	}
	span.SetAttributes(errorTypeKey.String(kind))
	span.SetStatus(codes.Error, kind)
}
