package scope

import (
	"crypto/sha256"
	"slices"
	"strconv"
)

// Depts is an immutable set of department ids. All the work that grows with its
// size is done once, by [NewDepts]. The zero value is the empty set.
type Depts struct {
	ids  []int64 // sorted
	json string
	sum  [sha256.Size]byte
}

// NewDepts returns the set of the ids, less 0, which is no department.
func NewDepts(ids ...int64) Depts {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id == 0 })
	if len(ids) == 0 {
		return Depts{}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	text := []byte{'['}
	for _, id := range ids {
		text = append(strconv.AppendInt(text, id, 10), ',')
	}
	text[len(text)-1] = ']'
	return Depts{ids, string(text), sha256.Sum256(text)}
}

// Len returns the number of departments.
func (d Depts) Len() int { return len(d.ids) }

// Contains reports whether the department is in the set.
func (d Depts) Contains(id int64) bool {
	_, found := slices.BinarySearch(d.ids, id)
	return found
}

// IDs returns a copy of the ids, in order. It is never nil.
func (d Depts) IDs() []int64 { return append([]int64{}, d.ids...) }

// JSON returns the ids as a JSON array, which any driver takes as one argument.
func (d Depts) JSON() string {
	if d.Len() == 0 {
		return "[]"
	}
	return d.json
}
