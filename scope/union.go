package scope

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"github.com/maypok86/otter/v2"
)

// maxUnionIDs bounds the ids in remembered unions, at about 16 bytes each.
const maxUnionIDs = 2 << 20

// unions merges sets once for each combination. They are known by their
// content, so nothing here can be out of date.
type unions struct {
	merged *otter.Cache[[sha256.Size]byte, Depts]
}

func newUnions() unions {
	return unions{otter.Must(&otter.Options[[sha256.Size]byte, Depts]{
		MaximumWeight: maxUnionIDs,
		Weigher:       func(_ [sha256.Size]byte, d Depts) uint32 { return uint32(d.Len()) + 16 },
		Executor:      func(upkeep func()) { upkeep() },
	})}
}

// of returns the union of the sets. It reorders the slice.
func (u unions) of(sets []Depts) Depts {
	sets = slices.DeleteFunc(sets, func(d Depts) bool { return d.Len() == 0 })
	slices.SortFunc(sets, func(a, b Depts) int { return bytes.Compare(a.sum[:], b.sum[:]) })
	switch sets = slices.CompactFunc(sets, func(a, b Depts) bool { return a.sum == b.sum }); len(sets) {
	case 0:
		return Depts{}
	case 1:
		return sets[0]
	}
	var sums []byte
	for _, d := range sets {
		sums = append(sums, d.sum[:]...)
	}
	union, _ := u.merged.ComputeIfAbsent(sha256.Sum256(sums), func() (_ Depts, cancel bool) {
		var ids []int64
		for _, d := range sets {
			ids = append(ids, d.ids...)
		}
		return NewDepts(ids...), false
	})
	return union
}
