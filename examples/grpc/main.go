// Command grpc serves advised methods over gRPC.
package main

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"google.golang.org/grpc"

	"google.golang.org/grpc/metadata"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/grpc/pricepb"
	"github.com/weft/weft/grpcweft"
	"github.com/weft/weft/store/memstore"
)

const (
	callTimeout  = 25 * time.Second
	drainTimeout = 10 * time.Second
)

func main() {
	addr := flag.String("addr", "127.0.0.1:50051", "where to listen")
	flag.Parse()
	if err := run(*addr); err != nil {
		fmt.Fprintln(os.Stderr, "grpc:", err)
		os.Exit(1)
	}
}

func run(addr string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	token := rand.Text()
	fmt.Printf("Try:\ngrpcurl -plaintext -proto pricepb/price.proto -H 'authorization: Bearer %s' -d '{\"item\":\"tea\"}' %s shop.v1.Prices/Get\n", token, listener.Addr())
	return serve(ctx, listener, slog.Default(), demoLogin(token), demoCatalog)
}

// serve answers calls until ctx ends, and then lets those under way finish.
func serve(ctx context.Context, listener net.Listener, logger *slog.Logger, l login, c catalog) (err error) {
	app, err := weft.New("prices", memstore.Use(), weft.WithLogger(logger))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, app.Stop(ctx)) }()
	service, weaveErr := weavePrices(app, pricesServer{catalog: c})
	edge, edgeErr := grpcweft.New(app, grpcweft.Config{})
	if err := errors.Join(weaveErr, edgeErr); err != nil {
		return err
	}
	if err := app.Start(ctx); err != nil {
		return err
	}

	server := grpc.NewServer(grpc.ChainUnaryInterceptor(edge.Unary, withDeadline, l.intercept), grpc.ChainStreamInterceptor(edge.Stream))
	pricepb.RegisterPricesServer(server, service)
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(drainTimeout, server.Stop).Stop()
		server.GracefulStop()
	})()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) { // ctx ended before it began
		return err
	}
	return nil
}

// withDeadline bounds a call whose client has set no deadline, or a distant one.
func withDeadline(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return next(ctx, request)
}

// A login returns the caller that a bearer token stands for.
type login func(ctx context.Context, token string) (weft.Caller, error)

// intercept logs the caller in. A call without a token goes on as nobody's, and //weft:auth decides.
func (l login) intercept(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	header := strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",")
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		caller, err := l(ctx, strings.TrimSpace(token))
		if err != nil {
			return nil, err
		}
		ctx = weft.WithCaller(ctx, caller) // keeps the address and the request id
	}
	return next(ctx, request)
}

// demoLogin knows one user. Put your own sessions or JWTs in its place.
func demoLogin(token string) login {
	return func(_ context.Context, given string) (weft.Caller, error) {
		if subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			return weft.Caller{}, weft.Errorf(weft.Unauthenticated, "the token is not valid")
		}
		return weft.Caller{User: "demo", Perms: []string{"price:read"}}, nil
	}
}
