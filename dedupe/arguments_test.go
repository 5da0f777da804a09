package dedupe_test

import (
	"encoding/hex"
	"io"
	"math"
	"math/big"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/dedupe/internal/fixture"
)

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.FixedZone("CST", 8*60*60))

// firstRelease holds calls, each with the key and the record that the first release
// stored for it on a new Desk. Never change them. The call's number stands for its
// arguments: 0 is what was recorded, and 1 differs in something that is not its key.
var firstRelease = []struct {
	name         string
	call         func(d *fixture.Desk, n int) (int, error)
	retry, other error
	key, record  string
}{
	{"a zone in the key", func(d *fixture.Desk, _ int) (int, error) { return d.Book(ann, noon) },
		dedupe.ErrDuplicate, dedupe.ErrDuplicate, "6QHGtahPjuI2iQcgowv64drg", "3164f6d8269a1ab68d53a308fa6742502fdc"},
	{"an address in the key", func(d *fixture.Desk, _ int) (int, error) { return d.Block(ann, net.IP{192, 0, 2, 1}) },
		nil, nil, "gnYaDlevIeFCueLwAnKcRkA4", "316467705ad12ee3704c08a60ad8d48e4db818a27a0aaf377bf8cecf0db7826cb14e1589a22da1c6e5e6b267d15ccdd7110d59e609461e"},
	{"a zone in the key and minus zero", func(d *fixture.Desk, n int) (int, error) { return d.Measure(ann, noon, math.Copysign(float64(n), -1)) },
		nil, dedupe.ErrKeyReused, "heXhKGgbQFXddc4jcE8GHMSU", "31645facd6278bd86dfdb747108245a6453e68c7ff0a23e799745e0a387f1d8dff1dbe71c0b464433fd2ce6f3d9236305665081df4c60b"},
	{"a big number", func(d *fixture.Desk, n int) (int, error) { return d.Lend(ann, "t", big.NewFloat(2.5+float64(n))) },
		nil, dedupe.ErrKeyReused, "tBzSsXk_LBGPj9W54AmZ0GnR", "31648041d7df9c2f713402675a02e3e0869332d1d1a5f631f95a74f5e47e4e228cda7add8ee0adfcec1a109c263f96ff987237f9502179"},
	{"a function", func(d *fixture.Desk, n int) (int, error) { return d.Notify(ann, "t", n, func() {}) },
		nil, nil, "nhkOQtVFi9JfQdhVgn0SqjDb", "316402121df4fee8bc4f9da367fe4c5aa67c82ea2ff9eb27612643dc516511260d1d2343d1809628442ee85210af6921c58719bdbd5dd8"},
	{"a reader", func(d *fixture.Desk, n int) (int, error) {
		return d.Upload(ann, "t", fixture.File{Name: strings.Repeat("a", n), Body: strings.NewReader("hello")})
	},
		nil, dedupe.ErrKeyReused, "6GX-HVuIJPR5LaF_UTwktqqe", "3164cbd9e588c1d16ce575adafe76bca9f7dcac2b450a73a9a6fbf5d3c84508485243512b960612c26562111d420844034b0d8596af3c0"},
	{"a lock", func(d *fixture.Desk, n int) (int, error) { return d.Count(ann, "t", n, &fixture.Counter{}) },
		dedupe.ErrDuplicate, dedupe.ErrDuplicate, "Fs7o7GxYJl-Zp801EvIw2Skt", "31642d925da45d474ca57cb1b8d3852912c35742798554de7b76d420ff61167dc6a0e1fac345f0b06d24d0042f93b31156696396cf4478"},
}

func TestRecordsOfTheFirstReleaseStillCount(t *testing.T) {
	for _, c := range firstRelease {
		t.Run(c.name, func(t *testing.T) {
			inShop(t, func(r *rig) {
				record, err := hex.DecodeString(c.record)
				is(r, err, nil)
				_, err = r.Swap(r.Context(), c.key, "", string(record), time.Hour)
				is(r, err, nil)
				d, err := fixture.NewDesk(r.app)
				is(r, err, nil)

				got, err := c.call(d, 0)
				if is(r, err, c.retry); err == nil && got != 1 {
					r.Errorf("the retry got %d, want the first result", got)
				}
				_, err = c.call(d, 1)
				if is(r, err, c.other); d.Runs != 0 {
					r.Errorf("the body ran %d times", d.Runs)
				}
			})
		})
	}
}

func TestReusedKeyIsNoticedNextToWhatIsNotData(t *testing.T) {
	pipe, _ := io.Pipe()
	cycle := &fixture.Tree{}
	cycle.Parent = cycle
	// data changes what must be compared, and rest what must not be.
	for name, call := range map[string]func(d *fixture.Desk, data, rest int) (int, error){
		"a function": func(d *fixture.Desk, data, rest int) (int, error) {
			return d.Notify(ann, "t", data, []func(){nil, func() {}}[rest])
		},
		"a reader in a struct": func(d *fixture.Desk, data, rest int) (int, error) {
			return d.Upload(ann, "t", fixture.File{Name: strings.Repeat("a", 300+data), Body: []io.Reader{strings.NewReader("a"), pipe}[rest]})
		},
		"a reader in an interface": func(d *fixture.Desk, data, rest int) (int, error) {
			return d.Attach(ann, "t", []any{pipe, strings.NewReader("a")}[rest], data)
		},
		"a struct with a reader in an interface": func(d *fixture.Desk, data, _ int) (int, error) {
			return d.Attach(ann, "t", fixture.File{Name: strings.Repeat("a", data), Body: pipe}, make(chan int), ann)
		},
		"a struct with a lock": func(d *fixture.Desk, data, rest int) (int, error) {
			return d.Count(ann, "t", data, &fixture.Counter{N: rest})
		},
		"a lock and a cycle": func(d *fixture.Desk, data, _ int) (int, error) {
			return d.Walk(ann, "t", data, new(sync.Mutex), cycle)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inShop(t, func(r *rig) {
				d, err := fixture.NewDesk(r.app)
				is(r, err, nil)
				for rest := range 2 {
					if got, err := call(d, 0, rest); got != 1 || err != nil {
						r.Fatalf("got %d and %v, want the first result", got, err)
					}
					_, err = call(d, 1, rest)
					is(r, err, dedupe.ErrKeyReused)
				}
			})
		})
	}
}
