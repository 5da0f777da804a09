package weft_test

import (
	"context"
	"encoding/json"
	"net/netip"
	"strings"
	"testing"

	"github.com/weft/weft"
)

type shard string

func withShards(optional bool) *weft.App {
	app := newApp()
	app.AddCarrier(weft.Carrier{
		Name: "shard", Optional: optional,
		Capture: func(ctx context.Context) string { s, _ := weft.Carried[shard](ctx); return string(s) },
		Restore: func(ctx context.Context, s string) (context.Context, error) { return weft.Carry(ctx, shard(s)), nil },
	})
	return app
}

func TestAnEnvelopeTakesACallToAnotherProcess(t *testing.T) {
	ann := weft.Caller{User: "ann", Tenant: "acme", Perms: []string{"p"}, Addr: netip.IPv6Loopback(), RequestID: "r1"}
	ctx := weft.WithCaller(t.Context(), weft.Caller{Request: &weft.Request{Query: "token=secret"}})
	ctx = weft.Carry(weft.WithPartition(weft.WithCaller(ctx, ann), "language", "zh"), shard("eu"))
	stored := must(json.Marshal(withShards(false).Capture(ctx)))
	equal(t, strings.Contains(string(stored), "secret"), false)

	var e weft.Envelope
	check(json.Unmarshal(stored, &e))
	restored := must(withShards(false).Restore(t.Context(), e))
	equal(t, weft.CallerFrom(restored), ann)
	equal(t, weft.Partition(restored), "language=zh&tenant=acme")
	got, _ := weft.Carried[shard](restored)
	equal(t, got, "eu")
}

func TestAnEnvelopeIsOpenedWholeOrNotAtAll(t *testing.T) {
	ctx := weft.Carry(t.Context(), shard("eu"))
	wantError(t, second(newApp().Restore(t.Context(), withShards(false).Capture(ctx))), "the envelope's shard")
	wantError(t, second(newApp().Restore(t.Context(), weft.Envelope{})), "version 0")
	must(newApp().Restore(t.Context(), withShards(true).Capture(ctx)))
}
