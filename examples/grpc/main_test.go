package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/grpc/pricepb"
)

func TestCallerGoesInAndCodesComeOut(t *testing.T) {
	loads := make(chan weft.Caller, 10)
	catalog := func(ctx context.Context, item string) (int64, error) {
		loads <- weft.CallerFrom(ctx)
		switch item {
		case "broken":
			return 0, errors.New("password hunter2 refused")
		case "panic":
			panic("hunter2")
		}
		return demoCatalog(ctx, item)
	}
	login := func(ctx context.Context, token string) (weft.Caller, error) {
		if deadline, _ := ctx.Deadline(); time.Until(deadline) > callTimeout {
			t.Errorf("a call may go on until %v", deadline)
		}
		if token == "dropped" {
			return weft.Caller{}, context.Canceled
		}
		if token == "guest" {
			return weft.Caller{User: "guest"}, nil
		}
		return demoLogin("good")(ctx, token)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	running, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error, 1)
	go func() { served <- serve(running, listener, slog.New(slog.NewTextHandler(&log, nil)), login, catalog) }()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	var last *status.Status
	for _, c := range []struct {
		token, item, id string
		cents           int64
		code            codes.Code
		message         string
	}{
		{"", "tea", "r1", 0, codes.Unauthenticated, "you are not logged in"},
		{"Bearer stale", "tea", "r2", 0, codes.Unauthenticated, "the token is not valid"},
		{"Bearer good", "tea", "r3", 350, codes.OK, ""},
		{"bearer good", "tea", "not plain", 350, codes.OK, ""},
		{"Bearer guest", "tea", "r5", 0, codes.PermissionDenied, "you may not do this"},
		{"Bearer good", "caviar", "r6", 0, codes.NotFound, "there is no such item"},
		{"Bearer good", "broken", "r7", 0, codes.Internal, "something went wrong on the server"},
		{"Bearer good", "panic", "r8", 0, codes.Internal, "something went wrong on the server"},
		{"Bearer dropped", "tea", "r10", 0, codes.Canceled, "the request was canceled"},
		{"Bearer good", "tea", "r9", 0, codes.ResourceExhausted, "too many requests"},
	} {
		ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(t.Context(), "authorization", c.token, "x-request-id", c.id), time.Minute)
		var header metadata.MD
		price, err := pricepb.NewPricesClient(conn).Get(ctx, &pricepb.GetRequest{Item: c.item}, grpc.Trailer(&header))
		cancel()
		if last = status.Convert(err); price.GetCents() != c.cents || last.Code() != c.code || last.Message() != c.message {
			t.Errorf("%+v: got %v, %v", c, price, err)
		}
		if id := header.Get("x-request-id"); len(id) != 1 || id[0] == "" || (id[0] == c.id) == (c.id == "not plain") {
			t.Errorf("%+v: the request id is %q", c, id)
		}
	}
	if len(last.Details()) != 1 {
		t.Fatalf("the refusal's details are %v", last.Details())
	}
	if retry := last.Details()[0].(*errdetails.RetryInfo).GetRetryDelay().AsDuration(); retry <= 0 || retry > time.Minute {
		t.Errorf("the retry time is %v", retry)
	}
	if len(loads) != 4 {
		t.Fatalf("the catalog was asked %d times, want once for each item", len(loads))
	}
	if c := <-loads; c.User != "demo" || c.Addr != netip.MustParseAddr("127.0.0.1") || c.RequestID != "r3" {
		t.Errorf("the caller is %+v", c)
	}

	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
	if text := log.String(); !strings.Contains(text, `request_id=r7 error="password hunter2 refused"`) || strings.Count(text, "a request has failed") != 3 {
		t.Errorf("the log is %s", text)
	}
}
