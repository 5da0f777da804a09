package main

import (
	"context"
	"errors"
	"log/slog"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
)

var grpcCodes = map[weft.Code]codes.Code{
	weft.Invalid:         codes.InvalidArgument,
	weft.Unauthenticated: codes.Unauthenticated,
	weft.Forbidden:       codes.PermissionDenied,
	weft.NotFound:        codes.NotFound,
	weft.Conflict:        codes.Aborted,
	weft.TooLarge:        codes.ResourceExhausted,
	weft.RateLimited:     codes.ResourceExhausted,
	weft.Unavailable:     codes.Unavailable,
	weft.Timeout:         codes.DeadlineExceeded,
	weft.Canceled:        codes.Canceled,
}

// mapErrors turns errors and panics into statuses, and logs the service's faults.
func mapErrors(logger *slog.Logger) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (reply any, err error) {
		weft.Protect(func() error { reply, err = next(ctx, request); return err }, func(ended error) { err = ended })
		if err == nil {
			return reply, nil
		}
		// If the client is still there, a cancellation was the server's.
		if code := weft.CodeOf(err); code.IsFault() || code == weft.Canceled && ctx.Err() == nil {
			attrs := []any{"method", info.FullMethod, "request_id", weft.RequestID(ctx), "error", err}
			if p, ok := errors.AsType[*weft.PanicError](err); ok {
				attrs = append(attrs, "stack", string(p.Stack))
			}
			logger.ErrorContext(ctx, "a call has failed", attrs...)
		}
		return nil, statusOf(err).Err()
	}
}

// statusOf tells the client only what was written for clients. An error without
// a code is a fault, even if it is another service's gRPC status.
func statusOf(err error) *status.Status {
	code := weft.CodeOf(err)
	grpcCode, ok := grpcCodes[code]
	if !ok {
		return status.New(codes.Internal, "internal error")
	}
	s := status.New(grpcCode, string(code))
	if e, ok := errors.AsType[*weft.Error](err); ok && e.Code == code && e.Message != "" {
		s = status.New(grpcCode, e.Message)
	}
	if e, ok := errors.AsType[*limit.ExceededError](err); ok && code == weft.RateLimited {
		if detailed, err := s.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter)}); err == nil {
			return detailed
		}
	}
	return s
}
