package limit

import (
	"encoding/binary"
	"slices"
	"time"
)

// A stored window is this byte, when its newest group closes, and then each group, oldest first.
const windowFormat, groupSize = 1, 12

// Apply is [Charger.Charge] for a store that can only read and replace bytes. stored is what the
// key has, or nil, and now is the store's time. If the call is allowed, the store must replace
// stored with next atomically, and keep that for per.
func (c Charge) Apply(stored []byte, now time.Time, per time.Duration) (d Decision, next []byte) {
	w, order := window{}, binary.BigEndian
	if len(stored) > 9 && stored[0] == windowFormat && (len(stored)-9)%groupSize == 0 {
		w.closes = time.Duration(order.Uint64(stored[1:]))
		for data := range slices.Chunk(stored[9:], groupSize) {
			g := group{time.Duration(order.Uint64(data)), int32(order.Uint32(data[8:]))}
			w.older, w.total = append(w.older, g), w.total+g.calls
		}
		w.newest, w.older = w.older[len(w.older)-1], w.older[:len(w.older)-1]
	}
	if d = w.take(c, time.Duration(now.UnixNano()), per); !d.Allowed {
		return d, nil
	}
	next = order.AppendUint64(append(make([]byte, 0, len(stored)+9+groupSize), windowFormat), uint64(w.closes))
	for _, g := range append(w.older, w.newest) {
		next = order.AppendUint32(order.AppendUint64(next, uint64(g.expires)), uint32(g.calls))
	}
	return d, next
}
