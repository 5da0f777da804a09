package value_test

import (
	"math"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/weft/weft/internal/value"
)

// keyOf returns the key of v, or the text of the error.
func keyOf[T any](v T) string {
	k, err := value.KeyOf(reflect.TypeFor[T]())
	if err != nil {
		return err.Error()
	}
	text, err := k.Append(nil, &v)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// classes checks that two values have one key if and only if they are in one class.
func classes[T any](t *testing.T, all ...[]T) {
	t.Helper()
	seen := map[string]bool{}
	for _, class := range all {
		want := keyOf(class[0])
		if seen[want] {
			t.Errorf("%v has the key of another value, %s", class[0], want)
		}
		seen[want] = true
		for _, v := range class {
			if got, decoded := keyOf(v), keyOf(roundTrip(t, v)); got != want || decoded != want {
				t.Errorf("%v has the key %s, and %s once decoded; want %s", v, got, decoded, want)
			}
		}
	}
}

func TestEqualTimesHaveOneKey(t *testing.T) {
	shanghai, err := time.LoadLocation("Asia/Shanghai")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	classes(t,
		[]time.Time{now.UTC(), now.In(time.FixedZone("", 0)), now.In(time.FixedZone("GMT", 0))},
		[]time.Time{now.In(shanghai), now.In(time.FixedZone("", 8*3600))},
		[]time.Time{now.Add(1), now.Add(1).Round(0)},
		[]time.Time{now.In(time.FixedZone("", 1))}, []time.Time{now.In(time.FixedZone("", -1))}, []time.Time{{}})
}

func TestEqualAddressesHaveOneKey(t *testing.T) {
	ip := net.ParseIP("192.0.2.1")
	classes(t, []net.IP{ip, ip.To4()}, []net.IP{net.ParseIP("::192.0.2.1")}, []net.IP{nil, {}})
	addr := netip.MustParseAddr
	classes(t, []netip.Addr{addr("192.0.2.1"), addr("::ffff:192.0.2.1").Unmap()}, []netip.Addr{addr("::ffff:192.0.2.1")},
		[]netip.Addr{addr("fe80::1%a"), addr("fe80::1").WithZone("a")}, []netip.Addr{addr("fe80::1")}, []netip.Addr{{}}, []netip.Addr{addr("::")})
}

func TestEqualNumbersHaveOneKey(t *testing.T) {
	minusZero := math.Copysign(0, -1)
	classes(t, []float64{0, minusZero}, []float64{math.SmallestNonzeroFloat64})
	classes(t, []any{complex(0, 0), complex(minusZero, minusZero)}, []any{float32(0), float32(minusZero)}, []any{0})

	five := big.NewInt(5)
	classes(t, []*big.Int{new(big.Int), new(big.Int).Sub(five, five), new(big.Int).SetBytes([]byte{0})}, []*big.Int{five}, []*big.Int{big.NewInt(-5)}, []*big.Int{nil})
	classes(t, []*big.Rat{new(big.Rat), big.NewRat(0, 3)}, []*big.Rat{big.NewRat(10, 2), new(big.Rat).SetInt(five)}, []*big.Rat{big.NewRat(1, 5)})
	classes(t, []*big.Float{new(big.Float), big.NewFloat(minusZero)}, []*big.Float{big.NewFloat(5), new(big.Float).SetPrec(200).SetInt(five)},
		[]*big.Float{big.NewFloat(-5)}, []*big.Float{big.NewFloat(math.Inf(1))}, []*big.Float{big.NewFloat(math.Nextafter(5, 6))})
	type price big.Rat
	classes(t, []*price{new(price), (*price)(big.NewRat(0, 3))})
}

func TestAnOlderMessageHasOneKeyBeforeAndAfterMarshalling(t *testing.T) {
	type message struct {
		_             [0]func()
		ID            int
		XXX_sizecache int32
	}
	classes(t, []message{{ID: 1}, {ID: 1, XXX_sizecache: 2}}, []message{{ID: 2}})
}
