package protobuf_test

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/protobuf"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/internal/expiring"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/wefttest"
)

var (
	shared servertest.Shared
	ann    = weft.WithCaller(context.Background(), weft.Caller{User: "ann"})
)

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

// onEachStore runs a test with one node in memory, and with two on Redis.
func onEachStore(t *testing.T, test func(t *testing.T, a, b *protobuf.Service)) {
	node := func(t *testing.T, name string, store weft.Option, runs *atomic.Int64) *protobuf.Service {
		app := must(weft.New(name, store))
		t.Cleanup(func() { is(t, app.Stop(context.Background()), nil) })
		s := must(protobuf.New(app, runs))
		is(t, app.Start(t.Context()), nil)
		return s
	}
	t.Run("memory", func(t *testing.T) {
		s := node(t, "shop", memstore.Use(), new(atomic.Int64))
		test(t, s, s)
	})
	t.Run("redis", func(t *testing.T) {
		name, runs := "shop-"+rand.Text()[:8], new(atomic.Int64)
		store := redisstore.Use(shared.Redis(t).URL(), redisstore.Timeout(10*time.Second))
		test(t, node(t, name, store, runs), node(t, name, store, runs))
	})
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func otherDocument() *structpb.Struct {
	d := document()
	d.Fields["7"] = structpb.NewNumberValue(8)
	return d
}

func TestMessagesAreKeysAndAreReplayed(t *testing.T) {
	onEachStore(t, func(t *testing.T, a, b *protobuf.Service) {
		equal(t, must(a.Submit(ann, document())).Value, 1)
		equal(t, must(b.Submit(ann, document())).Value, 1)
		equal(t, must(b.Submit(ann, otherDocument())).Value, 2)

		request := document()
		equal(t, must(a.Pay(ann, "t", request)).Value, 3)
		must(proto.Marshal(request)) // which changes its hidden fields
		equal(t, must(b.Pay(ann, "t", request)).Value, 3)
		_, err := b.Pay(ann, "t", otherDocument())
		is(t, err, dedupe.ErrKeyReused)
	})
}

func TestInterfacesAreKeysAndAreReplayed(t *testing.T) {
	onEachStore(t, func(t *testing.T, a, b *protobuf.Service) {
		first := must(a.Echo(ann, wrapperspb.String("t"), document().AsMap()))
		equal(t, must(b.Echo(ann, wrapperspb.String("t"), document().AsMap())), first)
		_, err := b.Echo(ann, wrapperspb.String("t"), otherDocument().AsMap())
		is(t, err, dedupe.ErrKeyReused)
		equal[any](t, must(b.Echo(ann, wrapperspb.Bytes([]byte("t")), 5)), []any{int64(2), 5})
	})
}

func TestMessageInAnInterfaceIsReplayedByANodeThatKnowsItsType(t *testing.T) {
	onEachStore(t, func(t *testing.T, a, b *protobuf.Service) {
		first := must(a.Send(ann, "t"))
		if a != b {
			_, err := b.Send(ann, "t")
			is(t, err, dedupe.ErrDuplicate)
			must(b.Send(ann, "another"))
		}
		equal(t, proto.Equal(must(b.Send(ann, "t")), first), true)
	})
}

func TestMessagesAreCachedOnEachTier(t *testing.T) {
	type find = func(*protobuf.Service, context.Context, *structpb.Struct) (*wrapperspb.Int64Value, error)
	onEachStore(t, func(t *testing.T, a, b *protobuf.Service) {
		for _, find := range []find{(*protobuf.Service).Find, (*protobuf.Service).FindRemote} {
			run := must(find(a, ann, document())).Value
			for _, node := range []*protobuf.Service{a, b, b, a} {
				got := must(find(node, ann, document()))
				equal(t, got.Value, run)
				got.Value = -1 // in the caller's own copy
			}
			equal(t, must(find(b, ann, otherDocument())).Value, run+1)
		}
	})
}

func TestJSONColumnIsCachedOnEachTier(t *testing.T) {
	type find = func(*protobuf.Service, context.Context, *structpb.Struct) (protobuf.Row, error)
	onEachStore(t, func(t *testing.T, a, b *protobuf.Service) {
		for _, find := range []find{(*protobuf.Service).Row, (*protobuf.Service).RowRemote} {
			want := protobuf.Row{Run: must(find(a, ann, document())).Run, Settings: document().AsMap()}
			for _, node := range []*protobuf.Service{a, b, b, a} {
				got := must(find(node, ann, document()))
				equal(t, got, want)
				got.Settings["list"].([]any)[0] = "changed" // in the caller's own copy
			}
		}
	})
}

// The first release stored this record, and compared no arguments if one was a message.
func TestRecordOfTheFirstReleaseIsReplayed(t *testing.T) {
	const key, record = "UvaN6XjXZpdi2q7pwyqWA3Tz", "31641af570bab88a764a5d083f8c74b6a89e066f2d9fbc721259efe096a16f7584ac53383a67d242088be6b008ae73e25a4d2ee2c8affc"
	store := expiring.New(1 << 20)
	must(store.Swap(t.Context(), key, "", string(must(hex.DecodeString(record))), time.Hour))
	runs := new(atomic.Int64)
	s := must(protobuf.New(wefttest.NewOn(t, weft.Options(dedupe.UseStore(store), cache.UseMemory(driver.Bounds{}))), runs))
	equal(t, must(s.Charge(ann, "t", wrapperspb.Int64(100))), 1)
	equal(t, runs.Load(), 0)
}
