package cache

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// A lifetime says how long entries are kept.
type lifetime struct{ ttl, missing, refresh time.Duration }

func (l lifetime) validate() error {
	switch {
	case l.ttl <= 0:
		return fmt.Errorf("ttl is %v; give a positive duration, such as 10m", l.ttl)
	case l.missing < 0 || l.refresh < 0:
		return errors.New("missing or refresh is negative; give a positive duration, or leave it out")
	case l.refresh >= l.ttl:
		return fmt.Errorf("refresh (%v) is the age at which an entry is reloaded; make it less than ttl (%v)", l.refresh, l.ttl)
	}
	return nil
}

// of returns how long to keep an entry, or 0 for not at all. Up to a tenth is
// taken off, so that entries which were loaded together do not expire together.
func (l lifetime) of(found bool) time.Duration {
	if !found {
		return l.missing - rand.N(l.missing/10+1)
	}
	return l.ttl - rand.N(min(l.ttl/10, (l.ttl-l.refresh)/2)+1)
}
