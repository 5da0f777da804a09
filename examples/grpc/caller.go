package main

import (
	"context"
	"crypto/rand"
	"net"
	"regexp"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/weft/weft"
)

const requestIDKey = "x-request-id"

// plainID matches a request id that is fit for any log or header.
var plainID = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// carryRequest puts the client's address and the request id in the context, and
// sends the id back. The address is the peer's: behind a proxy, that is the proxy's.
func carryRequest(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	caller := weft.Caller{RequestID: header(ctx, requestIDKey)}
	if !plainID.MatchString(caller.RequestID) {
		caller.RequestID = rand.Text()
	}
	if p, ok := peer.FromContext(ctx); ok {
		if tcp, ok := p.Addr.(*net.TCPAddr); ok {
			caller.Addr = tcp.AddrPort().Addr().Unmap()
		}
	}
	_ = grpc.SetHeader(ctx, metadata.Pairs(requestIDKey, caller.RequestID)) // fails only if the client has gone
	return next(weft.WithCaller(ctx, caller), request)
}

// A login returns the caller that a bearer token stands for.
type login func(ctx context.Context, token string) (weft.Caller, error)

// carryUser logs the caller in. A call without a token goes on as nobody's, and
// //weft:auth decides.
func (l login) carryUser(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if scheme, token, _ := strings.Cut(header(ctx, "authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		caller, err := l(ctx, strings.TrimSpace(token))
		if err != nil {
			return nil, err
		}
		ctx = weft.WithCaller(ctx, caller) // keeps the address and the request id
	}
	return next(ctx, request)
}

func header(ctx context.Context, key string) string {
	if values := metadata.ValueFromIncomingContext(ctx, key); len(values) == 1 {
		return values[0]
	}
	return ""
}
