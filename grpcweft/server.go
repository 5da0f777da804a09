// Package grpcweft is the gRPC edge of a service, as package web is for HTTP.
//
//	edge, err := grpcweft.New(app, grpcweft.Config{})
//	server := grpc.NewServer(grpc.ChainUnaryInterceptor(edge.Unary, login), grpc.ChainStreamInterceptor(edge.Stream))
//
// The server's interceptors name the caller, and turn errors and panics into statuses.
// The client's turn statuses back into errors with codes.
package grpcweft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

const requestIDKey = "x-request-id"

// Config sets up an [Edge]. Its fields mean what those of web.Config do. The zero Config is ready for use.
type Config struct {
	TrustedProxies []string
	ProxyHeader    string
	Messages       map[string]string
	Languages      map[string]map[string]string
	MapError       func(error) error
}

// An Edge has a server's interceptors. Put them first, and your login after them.
type Edge struct {
	logger    *slog.Logger
	proxies   httpx.Proxies
	languages httpx.Languages
	mapError  func(error) error
}

// New returns an Edge. Its error lists all that is wrong with c.
func New(app *weft.App, c Config) (*Edge, error) {
	proxies, proxyErr := httpx.ParseProxies(c.TrustedProxies, c.ProxyHeader)
	languages, languageErr := httpx.NewLanguages(c.Messages, c.Languages)
	if err := errors.Join(proxyErr, languageErr); err != nil {
		return nil, fmt.Errorf("grpcweft: %w", err)
	}
	return &Edge{app.Logger(), proxies, languages, c.MapError}, nil
}

// Unary is a [grpc.UnaryServerInterceptor]. It names the caller, and turns errors and panics into
// statuses.
func (e *Edge) Unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (reply any, _ error) {
	err := e.serve(ctx, info.FullMethod, func(ctx context.Context) (err error) {
		reply, err = next(ctx, request)
		return err
	})
	return reply, err
}

// Stream is [Edge.Unary] as a [grpc.StreamServerInterceptor].
func (e *Edge) Stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	return e.serve(stream.Context(), info.FullMethod, func(ctx context.Context) error { return next(server, WithContext(ctx, stream)) })
}

// WithContext returns a stream that has another context, for a login interceptor.
func WithContext(ctx context.Context, stream grpc.ServerStream) grpc.ServerStream {
	return serverStream{stream, ctx}
}

type serverStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s serverStream) Context() context.Context { return s.ctx }

func (e *Edge) serve(ctx context.Context, method string, next func(context.Context) error) (err error) {
	caller := e.callerOf(ctx, method)
	ctx = weft.WithCaller(ctx, caller)
	// Not a header: a client that has got one does not retry.
	_ = grpc.SetTrailer(ctx, metadata.Pairs(requestIDKey, caller.RequestID)) // fails only if the call has ended
	weft.Protect(func() error { return next(ctx) }, func(ended error) { err = ended })
	if err == nil {
		return nil
	}
	s := statusOf(httpx.Map(e.mapError, err), e.languages.For(header(ctx, "accept-language")))
	// If the client is still there, a cancellation was the server's.
	if code := codeOf(s); code.IsFault() || code == weft.Canceled && ctx.Err() == nil {
		attrs := []any{"method", method, "request_id", caller.RequestID, "error", err}
		if p, ok := errors.AsType[*weft.PanicError](err); ok {
			attrs = append(attrs, "stack", string(p.Stack))
		}
		e.logger.ErrorContext(ctx, "weft: a request has failed", attrs...)
	}
	return s.Err()
}

// callerOf keeps what outer interceptors have said of the caller.
func (e *Edge) callerOf(ctx context.Context, method string) weft.Caller {
	c := weft.CallerFrom(ctx)
	if p, ok := peer.FromContext(ctx); ok && p.Addr != nil && !c.Addr.IsValid() {
		c.Addr = e.proxies.Client(p.Addr.String(), metadata.ValueFromIncomingContext(ctx, e.proxies.Header()))
	}
	c.RequestID = cmp.Or(c.RequestID, httpx.RequestID(header(ctx, requestIDKey)))
	c.Request = &weft.Request{Method: http.MethodPost, Path: method, UserAgent: header(ctx, "user-agent")}
	return c
}

func header(ctx context.Context, key string) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, key), ",")
}
