package grpcweft_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/weft/weft"
	"github.com/weft/weft/grpcweft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

// A service answers both kinds of call with one function.
type service struct {
	health.UnimplementedHealthServer
	answer func(context.Context) error
}

func (s service) Check(ctx context.Context, _ *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	return &health.HealthCheckResponse{}, s.answer(ctx)
}

func (s service) Watch(_ *health.HealthCheckRequest, stream health.Health_WatchServer) error {
	return s.answer(stream.Context())
}

// eachKind gives test a function that makes a unary call of answer, and then one that streams.
func eachKind(t *testing.T, c grpcweft.Config, answer func(context.Context) error, test func(*testing.T, func(context.Context) error)) {
	edge, edgeErr := grpcweft.New(wefttest.New(t, weft.WithLogger(slog.New(slog.DiscardHandler))), c)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(edgeErr, err); err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnaryInterceptor(edge.Unary), grpc.StreamInterceptor(edge.Stream))
	health.RegisterHealthServer(server, service{answer: answer})
	go server.Serve(listener) //nolint:errcheck // a failure shows in the calls
	defer server.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithMaxHeaderListSize(8<<10),
		grpc.WithUnaryInterceptor(grpcweft.UnaryClient), grpc.WithStreamInterceptor(grpcweft.StreamClient))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	client := health.NewHealthClient(conn)
	t.Run("unary", func(t *testing.T) {
		test(t, func(ctx context.Context) error {
			_, err := client.Check(ctx, &health.HealthCheckRequest{})
			return err
		})
	})
	t.Run("stream", func(t *testing.T) {
		test(t, func(ctx context.Context) error {
			stream, err := client.Watch(ctx, &health.HealthCheckRequest{})
			if err == nil {
				_, err = stream.Recv()
			}
			if err == io.EOF { //nolint:errorlint // callers compare it so
				return nil
			}
			return err
		})
	})
}

func TestErrorsKeepTheirCodesAndNoSecrets(t *testing.T) {
	secret := errors.New("password=hunter2")
	for _, c := range []struct {
		name    string
		err     error
		status  codes.Code
		code    weft.Code
		message string
	}{
		{"invalid", weft.Wrap(weft.Invalid, "no such size", secret), codes.InvalidArgument, weft.Invalid, "no such size"},
		{"unauthenticated", weft.Unauthenticated, codes.Unauthenticated, weft.Unauthenticated, ""},
		{"forbidden", weft.Forbidden, codes.PermissionDenied, weft.Forbidden, ""},
		{"mapped", fmt.Errorf("reading: %w", io.ErrUnexpectedEOF), codes.NotFound, weft.NotFound, "gone"},
		{"conflict", weft.Conflict, codes.Aborted, weft.Conflict, ""},
		{"too large", weft.TooLarge, codes.ResourceExhausted, weft.TooLarge, ""},
		{"limited", limit.ErrExceeded, codes.ResourceExhausted, weft.RateLimited, ""},
		{"unavailable", weft.Wrap(weft.Unavailable, "", secret), codes.Unavailable, weft.Unavailable, ""},
		{"timeout", context.DeadlineExceeded, codes.DeadlineExceeded, weft.Timeout, ""},
		{"no code", secret, codes.Internal, weft.Internal, "something went wrong on the server"},
		{"panic", nil, codes.Internal, weft.Internal, "something went wrong on the server"},
		{"own status", status.Error(codes.AlreadyExists, "taken"), codes.AlreadyExists, weft.Conflict, "taken"},
		{"another service's fault", grpcweft.WithCode(status.Error(codes.Unavailable, secret.Error())), codes.Unavailable, weft.Unavailable, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := grpcweft.Config{MapError: func(err error) error {
				if errors.Is(err, io.ErrUnexpectedEOF) {
					return weft.Errorf(weft.NotFound, "gone")
				}
				return nil
			}}
			eachKind(t, config, func(context.Context) error {
				if c.err == nil {
					panic(secret)
				}
				return c.err
			}, func(t *testing.T, call func(context.Context) error) {
				err := call(t.Context())
				if s := status.Convert(err); s.Code() != c.status || weft.CodeOf(err) != c.code || !strings.HasPrefix(s.Message(), c.message) || strings.Contains(s.Message(), "hunter2") {
					t.Errorf("got %v with the code %q, want %v, %q and %q", err, weft.CodeOf(err), c.status, c.code, c.message)
				}
			})
		})
	}
}

func TestTheRetryTimeArrives(t *testing.T) {
	eachKind(t, grpcweft.Config{}, func(context.Context) error {
		return &limit.ExceededError{Count: 1, Per: time.Minute, RetryAfter: 1500 * time.Millisecond}
	}, func(t *testing.T, call func(context.Context) error) {
		if got := weft.RetryAfter(call(t.Context())); got != 1500*time.Millisecond {
			t.Errorf("got %v, want 1.5s", got)
		}
	})
}

func TestFieldsArriveTranslatedAndFitAHeader(t *testing.T) {
	eachKind(t, grpcweft.Config{Languages: map[string]map[string]string{"zh": web.Chinese()}}, func(context.Context) error {
		long := weft.BadField("b", strings.Repeat("长", 1000))
		return errors.Join(append([]error{weft.BadField("a", "a is missing")}, slices.Repeat([]error{long}, 200)...)...)
	}, func(t *testing.T, call func(context.Context) error) {
		err := call(metadata.AppendToOutgoingContext(t.Context(), "accept-language", "zh-CN"))
		if e, _ := errors.AsType[*weft.Error](err); e == nil || len(e.Fields) < 2 || e.Fields[0] != (weft.FieldError{Field: "a", Message: "缺少 a"}) {
			t.Errorf("got %.100v", err)
		}
	})
}

func TestTheCallerHasAnAddressAndARequestID(t *testing.T) {
	for want, c := range map[string]grpcweft.Config{"127.0.0.1 r-1": {}, "192.0.2.7 r-1": {TrustedProxies: []string{"127.0.0.1"}}} {
		eachKind(t, c, func(ctx context.Context) error {
			if caller := weft.CallerFrom(ctx); fmt.Sprint(caller.Addr, " ", caller.RequestID) != want || !strings.HasPrefix(caller.Request.Path, "/grpc.health.v1.Health/") {
				t.Errorf("got %+v, want %s", caller, want)
			}
			return nil
		}, func(t *testing.T, call func(context.Context) error) {
			ctx := weft.WithCaller(t.Context(), weft.Caller{RequestID: "r-1"})
			if err := call(metadata.AppendToOutgoingContext(ctx, "x-forwarded-for", "203.0.113.1, 192.0.2.7")); err != nil {
				t.Error(err)
			}
		})
	}
}
