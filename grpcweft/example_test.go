package grpcweft_test

import (
	"context"
	"fmt"
	"net"

	"github.com/weft/weft"
	"github.com/weft/weft/grpcweft"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

func Example() {
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	edge, err := grpcweft.New(app, grpcweft.Config{})
	if err != nil {
		panic(err)
	}
	login := func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
		return nil, weft.Errorf(weft.Unauthenticated, "the token has expired")
	}
	server := grpc.NewServer(grpc.ChainUnaryInterceptor(edge.Unary, login), grpc.ChainStreamInterceptor(edge.Stream))
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	conn, err := grpc.NewClient(listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithUnaryInterceptor(grpcweft.UnaryClient))
	if err != nil {
		panic(err)
	}
	defer func() { _ = conn.Close() }()

	// The error has a status on the wire, and its code again in the client.
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	fmt.Println(status.Code(err), weft.CodeOf(err))
	// Output: Unauthenticated unauthenticated
}
