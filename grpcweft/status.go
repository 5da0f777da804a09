package grpcweft

import (
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// A status travels in a header, and many clients refuse those past 8 KiB. Each of these is sent
// once or twice, and grows by up to three times in its encoding.
const (
	maxMessageBytes = 700
	maxFieldBytes   = 3000
)

// reasonTooLarge tells the two meanings of ResourceExhausted apart.
const reasonTooLarge = "TOO_LARGE"

var grpcCodes = map[weft.Code]codes.Code{
	weft.Internal:        codes.Internal,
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

type statusError interface {
	error
	GRPCStatus() *status.Status
}

// statusOf tells the client only what was written for clients.
func statusOf(err error, t *httpx.Translator) *status.Status {
	if s := ownStatus(err); s != nil {
		return s
	}
	problem := httpx.ProblemOf(err, t)
	var details []protoadapt.MessageV1
	if after := weft.RetryAfter(err); after > 0 {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(after)})
	}
	if problem.Fields != nil {
		details = append(details, badRequest(problem.Fields))
	}
	if problem.Code == weft.TooLarge {
		details = append(details, &errdetails.ErrorInfo{Reason: reasonTooLarge, Domain: "weft"})
	}
	s := status.New(grpcCodes[problem.Code], short(problem.Message))
	if detailed, err := s.WithDetails(details...); err == nil {
		return detailed
	}
	return s
}

// ownStatus returns the status that a handler has chosen or passed on, unless a code outranks it.
// The text of another service's fault is for the log only.
func ownStatus(err error) *status.Status {
	own, isStatus := errors.AsType[statusError](err)
	code, hasCode := errors.AsType[weft.Code](err)
	coded, _ := errors.AsType[*weft.Error](err)
	remote, isRemote := errors.AsType[*remoteError](err)
	if _, panicked := errors.AsType[*weft.PanicError](err); panicked || !isStatus || hasCode && (!isRemote || remote.coded != coded || code != coded.Code || code.IsFault()) {
		return nil
	}
	if s := own.GRPCStatus(); s.Code() != codes.OK {
		return s
	}
	return nil
}

func badRequest(fields []weft.FieldError) *errdetails.BadRequest {
	bad, size := &errdetails.BadRequest{}, 0
	for _, f := range fields {
		violation := &errdetails.BadRequest_FieldViolation{Field: f.Field, Description: short(f.Message)}
		if size += len(violation.Field) + len(violation.Description) + 8; size > maxFieldBytes {
			break
		}
		bad.FieldViolations = append(bad.FieldViolations, violation)
	}
	return bad
}

func short(message string) string {
	if len(message) > maxMessageBytes {
		message = message[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(message, "")
}

func codeOf(s *status.Status) weft.Code {
	switch s.Code() {
	case codes.ResourceExhausted:
		for _, detail := range s.Details() {
			if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetReason() == reasonTooLarge {
				return weft.TooLarge
			}
		}
		if strings.Contains(s.Message(), "larger than max") { // gRPC's own bound on a message
			return weft.TooLarge
		}
		return weft.RateLimited
	case codes.AlreadyExists, codes.FailedPrecondition:
		return weft.Conflict
	case codes.OutOfRange:
		return weft.Invalid
	}
	for code, grpcCode := range grpcCodes {
		if grpcCode == s.Code() {
			return code
		}
	}
	return weft.Internal
}
