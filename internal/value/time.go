package value

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A time is its instant, then its zone's name, and then, unless that is UTC, the
// zone's abbreviation and offset. So it reads the same on a node that lacks the
// zone, or whose local zone is another.

func (e *encoder) time(t time.Time) {
	e.int(t.Unix())
	e.uint(uint64(t.Nanosecond()))
	if t.Location() == time.UTC {
		e.uint(0)
		return
	}
	if e.inMapKey && t.Location() != time.Local {
		e.err = errors.New("a map's key is a time in a zone of its own, which no other node can look up; use UTC")
	}
	abbreviation, offset := t.Zone()
	e.uint(1)
	e.string(t.Location().String())
	e.string(abbreviation)
	e.int(int64(offset))
}

func (d *decoder) time() time.Time {
	t := time.Unix(d.int(), int64(d.uint()))
	if d.uint() == 0 {
		return t.UTC()
	}
	name, abbreviation, offset := d.string(), d.string(), int(d.int())
	if zone := d.typ.zones.load(name); zone != nil {
		if a, o := t.In(zone).Zone(); a == abbreviation && o == offset {
			return t.In(zone)
		}
	}
	return t.In(time.FixedZone(abbreviation, offset))
}

// maxZones is more than the time zone database has.
const maxZones = 1024

// zones remembers time.LoadLocation, which reads a file.
type zones struct {
	known sync.Map // from a name to its *time.Location, which is nil if there is none
	count atomic.Int64
}

func (z *zones) load(name string) *time.Location {
	if name == time.Local.String() {
		return time.Local
	}
	if zone, ok := z.known.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, _ := time.LoadLocation(strings.Clone(name))
	if z.count.Add(1) <= maxZones {
		z.known.Store(strings.Clone(name), zone)
	}
	return zone
}
