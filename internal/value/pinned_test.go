package value_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/weft/weft/internal/value"
)

// document had to marshal itself when interfaces could not be stored.
type document struct{ Body any }

func (d document) MarshalBinary() ([]byte, error)     { return json.Marshal(d.Body) }
func (d *document) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, &d.Body) }

type padded struct {
	A int
	_ int8
	B *[]string
}

// Stored records outlive a deploy. These are the fingerprints, contents and keys
// that the first release wrote.
var pinned = []struct {
	v           any
	stored, key string
}{
	{tree{"a", []*tree{nil, {}}, map[string]tree{"b": {}}}, "bad0421ad812c018 0161030002000000020162000000", "(a,2[%nil,(,%nil,%nil)],[b=(,%nil,%nil)])"},
	{document{[]any{1.5}}, "79611b9f7c242509 055b312e355d", "(%5B%5Dinterface%20%7B%7D(1[float64(1.5)]))"},
	{[]*document{{"a"}}, "6a6a5c7069095a70 020203226122", "1[(string(a))]"},
	{padded{A: -1, B: new([]string)}, "c26ffee91814d32f 010200", "(-1,0,%&%nil)"},
	{stamp(time.Unix(1e9, 5).In(time.FixedZone("A B", 3600))), "e21767b7a23b9cc1 80a8d6b90705010341204203412042a038", "20010909T024640.000000005+010000@A%20B"},
	{map[netip.Addr]netip.Prefix{netip.IPv6Loopback(): netip.MustParsePrefix("192.0.2.0/24")}, "602236122e36766e 02100000000000000000000000000000000104c000020019", "[((0,1),((true,)))=(((0,281473902969344),((false,))),25)]"},
	{url.URL{Scheme: "a", User: url.User("b")}, "285b60c45f71c36d 01610002016200000000000000000000", "(a,,(b,,false),,,,,,,false,false)"},
	{net.IP{192, 0, 2, 1}, "8b998ed40859e972 05c0000201", "c0000201"},
	{[]*big.Int{big.NewInt(-7), new(big.Int).SetBytes([]byte{0})}, "1d90066b6e39b1d1 0302010207020001", "2[(true,1[7]),(false,0[])]"},
	{big.NewFloat(1.5), "254f1e5e4e9b8c44 023500000100028080808080808080c00102", "(53,0,0,1,false,1[13835058055282163712],1)"},
	{new(big.Rat), "56ddb2378d2381b1 0200000000", "((false,%nil),(false,%nil))"},
	{[2]complex64{complex(float32(math.Copysign(0, -1)), 1)}, "01e1553002f66502 0000000000000080000000000000f03f00000000000000000000000000000000", "2[(-0+1i),(0+0i)]"},
}

func TestWhatTheFirstReleaseStoredStillOpens(t *testing.T) {
	for _, c := range pinned {
		_, p := argsOf(c.v)
		typ := value.OfV1(reflect.TypeOf(c.v))
		k, keyErr := value.KeyOf(reflect.TypeOf(c.v))
		if typ == nil || keyErr != nil {
			t.Fatal(typ, keyErr)
		}
		data, err := typ.Append(nil, p)
		key, keyErr := k.AppendV1(nil, p)
		if stored := fmt.Sprintf("%x %x", typ.Fingerprint(), data); stored != c.stored || string(key) != c.key || err != nil || keyErr != nil {
			t.Errorf("%T: got %q and %q, and errors %v and %v", c.v, stored, key, err, keyErr)
		}
	}
}

func TestUsualKeysAreThoseOfTheFirstRelease(t *testing.T) {
	for _, v := range []any{time.Unix(1, 2).UTC(), time.Unix(1, 2).In(time.FixedZone("", 3600)), net.ParseIP("192.0.2.1"), big.NewInt(0), big.NewInt(7), big.NewRat(1, 3)} {
		k, _ := value.KeyOf(reflect.TypeFor[any]())
		if old, _ := k.AppendV1(nil, &v); string(old) != keyOf(v) {
			t.Errorf("%s has become %s", old, keyOf(v))
		}
	}
}

func TestOnlyTypesWhoseKeysHaveChangedNeedTheOldKeyToo(t *testing.T) {
	for want, values := range map[bool][]any{
		true:  {[]float32{}, new(complex128), map[string]time.Time{}, stamp{}, struct{ IP net.IP }{}, big.NewInt(0), document{}, struct{ XXX_sizecache int32 }{}},
		false: {tree{}, padded{}, url.URL{}, []string{}, 1},
	} {
		for _, v := range values {
			if k, err := value.KeyOf(reflect.TypeOf(v)); err != nil || k.DiffersFromV1() != want {
				t.Errorf("%T: got %v and %v", v, !want, err)
			}
		}
	}
}
