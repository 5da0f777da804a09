package cache

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"reflect"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/localcache"
	"github.com/weft/weft/internal/value"
)

// A binding is where one value's reader or put has its entries.
type binding struct {
	*terms
	variant localcache.Variant
	name    string // the variant's, which is the same on every node
	copy    string // for callers without a partition
	sole    bool   // there is no other instance, which a handler's key would mix up with this one
}

func (s *space) bind(k kin, owner, instance string, t *terms) binding {
	name := fmt.Sprintf("%d %q %q %q %s %x %s", formatVersion, k.shape, owner, instance,
		value.Name(k.typ), t.method.binary.fingerprint(), value.Name(reflect.TypeOf(t.handler)))
	return binding{t, s.local.Variant(name, k.typ), name, copyName(name, ""), instance == ""}
}

func copyName(variant, partition string) string {
	sum := sha256.Sum256([]byte(variant + "\n" + partition))
	return base64.RawURLEncoding.EncodeToString(sum[:15])
}

// A place is where one caller's entries are.
type place struct {
	*binding
	partition string
}

func (p place) slot() localcache.Slot {
	return localcache.Slot{Variant: p.variant, Partition: p.partition}
}

func (p place) isPlain() bool { return p.plain != nil && p.sole && p.partition == "" }

// refs returns the names in the shared tier of the keys at the given positions.
func (p place) refs(keys []string, positions []int) []driver.Ref {
	name := p.copy
	if p.partition != "" {
		name = copyName(p.name, p.partition)
	}
	refs := make([]driver.Ref, len(positions))
	for i, position := range positions {
		if refs[i] = (driver.Ref{Key: keys[position], Copy: name}); p.isPlain() {
			refs[i].Plain = p.handler.Key(p.method, keys[position])
		}
	}
	return refs
}
