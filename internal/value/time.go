package value

import (
	"strings"
	"sync"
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
	if zone := d.zones.load(name); zone != nil {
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
	mu    sync.RWMutex
	known map[string]*time.Location // nil for a name that is none
}

func (z *zones) load(name string) *time.Location {
	if name == time.Local.String() {
		return time.Local
	}
	z.mu.RLock()
	zone, ok := z.known[name]
	z.mu.RUnlock()
	if ok {
		return zone
	}
	zone, _ = time.LoadLocation(name)
	z.mu.Lock()
	defer z.mu.Unlock()
	if len(z.known) < maxZones {
		z.known[strings.Clone(name)] = zone
	}
	return zone
}
