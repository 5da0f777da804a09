package grpcweft_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/weft/weft"
	"github.com/weft/weft/grpcweft"
	"github.com/weft/weft/wefttest"
)

func TestABareCodeOutranksAnotherServicesRefusal(t *testing.T) {
	edge, err := grpcweft.New(wefttest.New(t, weft.WithLogger(slog.New(slog.DiscardHandler))), grpcweft.Config{})
	if err != nil {
		t.Fatal(err)
	}
	refusal := grpcweft.WithCode(status.Error(codes.Unauthenticated, "the key of billing has expired"))
	_, err = edge.Unary(t.Context(), nil, &grpc.UnaryServerInfo{}, func(context.Context, any) (any, error) {
		return nil, fmt.Errorf("%w: %w", weft.Internal, refusal)
	})
	if status.Code(err) != codes.Internal || strings.Contains(err.Error(), "billing") {
		t.Errorf("got %v, want Internal without the other service's text", err)
	}
}
