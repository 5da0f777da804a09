package engine

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/key"
)

// A Kind is a kind of reader.
type Kind uint8

// The kinds.
const (
	Single Kind = iota // //weft:cache
	Batch              // //weft:cache.batch
	Plain              // a cache.Cache
)

// A Spec says how a reader's entries are kept. See cache.Options.
type Spec struct {
	Kind                  Kind
	Key                   *key.Form // of one entry
	Codec                 *entry.Codec
	TTL, Missing, Refresh time.Duration
	Stale                 time.Duration
	Tags                  *Tags // or nil
	Shared                bool
	Local                 *bool

	shape    string
	checked  bool // an entry that is there may still be a miss
	inMemory bool
	catchUp  bool         // it is in memory though it should not be, so each read first asks for the latest evictions
	ownKeys  *handlerKeys // nil if weft names the entries
}

// complete works out the unexported fields, and reports what cannot work.
func (s *Spec) complete(e *Engine) error {
	s.shape, s.ownKeys = s.Key.Shape(), probeKeys(s.Codec.Handler)
	// Others may change a handler's entries, and no eviction would tell of it.
	if s.inMemory = s.ownKeys == nil; s.Local != nil {
		s.inMemory = *s.Local
	}
	s.catchUp = s.Local != nil && !*s.Local && e.remote != nil && !e.HasStore()
	s.inMemory = s.inMemory || !e.HasStore()
	s.checked, s.Codec.Tagged = s.Missing > 0 || s.Stale > 0 || s.Tags != nil, s.Tags != nil
	switch {
	case s.TTL <= 0:
		return errBadTTL(s.TTL)
	case s.ownKeys != nil && (s.Stale > 0 || s.Tags != nil):
		return fmt.Errorf("%s's keys hold only results, so they can have neither stale nor tags; leave those out", s.Codec.Handler.Name)
	case s.Missing < 0 || s.Refresh < 0 || s.Stale < 0:
		return errors.New("missing, refresh or stale is negative; give a positive duration, or leave it out")
	case s.Refresh >= s.TTL:
		return fmt.Errorf("refresh (%v) is the age at which an entry is reloaded; make it less than ttl (%v)", s.Refresh, s.TTL)
	case e.HasStore() && s.Codec.Handler == nil && s.Codec.NoCopy && s.Codec.Unfit != nil:
		return fmt.Errorf("%v cannot be sent to other nodes whole: %w; use a type made of data, or a handler such as type=json", s.Codec.Type, s.Codec.Unfit)
	}
	return s.checkHandlerKeys(e.app.Name())
}

func errBadTTL(ttl time.Duration) error {
	return fmt.Errorf("ttl is %v; give a positive duration, such as 10m", ttl)
}

// isMissing reports whether an answer is kept for Missing in place of TTL.
func (s *Spec) isMissing(a *entry.Answer) bool { return !a.Found() || s.Missing > 0 && a.IsNil() }

// lifetime returns how long to keep an answer, or 0 for not at all. Up to a tenth is
// taken off, so that entries which were loaded together do not expire together.
func (s *Spec) lifetime(a *entry.Answer) time.Duration {
	switch {
	case a.NoStore:
		return 0
	case s.isMissing(a):
		return s.Missing - rand.N(s.Missing/10+1)
	default:
		return s.TTL - rand.N(min(s.TTL/10, (s.TTL-s.Refresh)/2)+1) + min(s.Stale, math.MaxInt64-s.TTL)
	}
}
