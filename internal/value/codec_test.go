package value_test

import (
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/weft/weft/internal/value"
)

type everything struct {
	Hidden  string `json:"-"`
	Zero    *int   `json:",omitempty"`
	Signed  int64
	Big     uint64
	Float   float32
	Complex complex128
	Flag    bool
	ID      [4]byte
	Bytes   [][]byte
	Nothing []struct{}
	At      time.Time
	Number  *big.Int
	Hosts   map[netip.Addr]map[string]int8
	tree    tree
	Column  any
}

func sample() everything {
	return everything{
		"\xff省\x00", new(0), math.MinInt64, math.MaxUint64, math.SmallestNonzeroFloat32, complex(math.Inf(-1), 0.1), true,
		[4]byte{0xff, 1}, [][]byte{nil, {}, {0xfe}}, make([]struct{}, 3), time.Unix(-1e10, 999_999_999).UTC(),
		new(big.Int).Lsh(big.NewInt(-3), 100), map[netip.Addr]map[string]int8{{}: nil, netip.IPv6Loopback(): {}},
		tree{children: []*tree{nil, {index: map[string]tree{"\xff": {name: "a"}, "\xfe": {}}}}},
		map[string]any{"a": []any{1.5, "b", nil, map[any]int{2: 3}}},
	}
}

func typeOf[T any](t testing.TB) *value.Type {
	t.Helper()
	typ, err := value.Of(reflect.TypeFor[T]())
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func encode[T any](t testing.TB, v T) string {
	t.Helper()
	data, err := typeOf[T](t).Append(nil, &v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func roundTrip[T any](t testing.TB, v T) (decoded T) {
	t.Helper()
	if err := typeOf[T](t).Decode(encode(t, v), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestDecodedValueEqualsTheOriginal(t *testing.T) {
	for _, v := range []everything{{}, sample()} {
		if got := roundTrip(t, v); !reflect.DeepEqual(got, v) {
			t.Errorf("got %#v, want %#v", got, v)
		}
	}
}

func TestTimesKeepTheirInstantAndZone(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for _, zone := range []*time.Location{time.UTC, time.Local, berlin, time.FixedZone("", 8*3600), time.FixedZone("CET", -1), time.FixedZone("Nowhere", 60)} {
		for _, at := range []time.Time{{}, time.Unix(1e9, 1), time.Date(12000, 1, 1, 0, 0, 0, 0, time.UTC)} {
			at = at.In(zone)
			// Half a year on, only the zone's rules give the right clock.
			got, later := roundTrip(t, at), 4380*time.Hour
			if !got.Equal(at) || got.String() != at.String() || got.Add(later).String() != at.Add(later).String() {
				t.Errorf("got %v, want %v", got, at)
			}
		}
	}
}

func TestContentThatIsCutShortOrTooLongIsRefused(t *testing.T) {
	typ, data := typeOf[everything](t), encode(t, sample())
	for n := range len(data) {
		if typ.Decode(data[:n], new(everything)) == nil {
			t.Errorf("%d of %d bytes are accepted", n, len(data))
		}
	}
	if typ.Decode(data+"\x00", new(everything)) == nil {
		t.Error("a byte too many is accepted")
	}
}

func TestNestedLengthsCannotPromiseTheSameBytesTwice(t *testing.T) {
	type nest []nest
	// Each level claims 16,382 elements, and begins with the next level.
	typ, data := typeOf[nest](t), strings.Repeat("\xff\x7f", 10_000)
	var v nest
	err, elements := typ.Decode(data, &v), 0
	for ; len(v) > 0; v = v[0] {
		elements += len(v)
	}
	if err == nil || elements > len(data) {
		t.Errorf("%d bytes made %d elements, with error %v", len(data), elements, err)
	}
}

// Stored entries outlive a deploy, so a change here needs a new encodingVersion.
func TestEncodingAndFingerprintArePinned(t *testing.T) {
	type row struct {
		ID   int
		Tags []string
		Next *row
	}
	got := fmt.Sprintf("%x %x", typeOf[row](t).Fingerprint(), encode(t, row{-2, []string{"ab"}, &row{}}))
	if want := "bd16a18caa20d941 030202616202000000"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFingerprintChangesWithAnythingInTheType(t *testing.T) {
	seen := map[string]bool{}
	prints := []string{
		typeOf[struct{ A, B int }](t).Fingerprint(), typeOf[struct{ B, A int }](t).Fingerprint(),
		typeOf[struct{ A, B uint }](t).Fingerprint(), typeOf[struct{ A, b int }](t).Fingerprint(), //nolint:unused // only its name counts
		typeOf[[1]int](t).Fingerprint(), typeOf[[2]int](t).Fingerprint(), typeOf[[]int](t).Fingerprint(),
		typeOf[time.Duration](t).Fingerprint(), typeOf[int64](t).Fingerprint(),
		func() string { type row struct{ N []int32 }; return typeOf[*row](t).Fingerprint() }(),
		func() string { type row struct{ N []int64 }; return typeOf[*row](t).Fingerprint() }(),
	}
	for i, fingerprint := range prints {
		if seen[fingerprint] {
			t.Errorf("type %d has an earlier one's fingerprint", i)
		}
		seen[fingerprint] = true
	}
}

// Whatever decodes must encode, and then decode to as much again.
func FuzzDecode(f *testing.F) {
	f.Add(encode(f, everything{}))
	f.Add(encode(f, sample()))
	typ := typeOf[everything](f)
	f.Fuzz(func(t *testing.T, data string) {
		var v everything
		if typ.Decode(data, &v) != nil {
			return
		}
		again := roundTrip(t, v)
		if len(encode(t, again)) != len(encode(t, v)) || again.Hidden != v.Hidden || !again.At.Equal(v.At) || !reflect.DeepEqual(again.tree, v.tree) {
			t.Errorf("%#v became %#v", v, again)
		}
	})
}
