package grpcweft

import (
	"context"
	"errors"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/weft/weft"
)

// UnaryClient is a [grpc.UnaryClientInterceptor]. It sends the request id along, and gives errors their codes.
func UnaryClient(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
	return WithCode(next(withRequestID(ctx), method, request, reply, conn, options...))
}

// StreamClient is [UnaryClient] as a [grpc.StreamClientInterceptor].
func StreamClient(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := next(withRequestID(ctx), desc, conn, method, options...)
	if err != nil {
		return nil, WithCode(err)
	}
	return clientStream{stream}, nil
}

type clientStream struct{ grpc.ClientStream }

func (s clientStream) SendMsg(m any) error { return WithCode(s.ClientStream.SendMsg(m)) }
func (s clientStream) RecvMsg(m any) error { return WithCode(s.ClientStream.RecvMsg(m)) }

func withRequestID(ctx context.Context) context.Context {
	id := weft.RequestID(ctx)
	if sent, _ := metadata.FromOutgoingContext(ctx); id == "" || sent[requestIDKey] != nil {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, requestIDKey, id)
}

// WithCode gives a gRPC status the code, fields and retry time of a [weft.Error]. Package status
// still reads the result. Any other error is returned as it is.
func WithCode(err error) error {
	own, ok := errors.AsType[statusError](err)
	if _, hasCode := errors.AsType[weft.Code](err); !ok || hasCode {
		return err
	}
	s := own.GRPCStatus()
	coded := &weft.Error{Code: codeOf(s)}
	if !coded.Code.IsFault() { // the text of a fault may name hosts and files
		coded.Message = s.Message()
	}
	switch s.Code() {
	case codes.Canceled:
		coded.Cause = context.Canceled
	case codes.DeadlineExceeded:
		coded.Cause = context.DeadlineExceeded
	}
	for _, detail := range s.Details() {
		switch detail := detail.(type) {
		case *errdetails.RetryInfo:
			coded.RetryAfter = detail.GetRetryDelay().AsDuration()
		case *errdetails.BadRequest:
			for _, v := range detail.GetFieldViolations() {
				coded.Fields = append(coded.Fields, weft.FieldError{Field: v.GetField(), Message: v.GetDescription()})
			}
		}
	}
	return &remoteError{err, s, coded}
}

// A remoteError is a status with a code.
type remoteError struct {
	err    error
	status *status.Status
	coded  *weft.Error
}

func (e *remoteError) Error() string              { return e.err.Error() }
func (e *remoteError) GRPCStatus() *status.Status { return e.status }
func (e *remoteError) Unwrap() []error            { return []error{e.coded, e.err} }
