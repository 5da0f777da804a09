// Package fields packs byte strings into one, each after its length as a uvarint.
package fields

import "encoding/binary"

// Append appends one field.
func Append[T ~string | ~[]byte](packed []byte, field T) []byte {
	return append(binary.AppendUvarint(packed, uint64(len(field))), field...)
}

// Split returns the fields, which share packed's memory, and whether they are whole.
func Split(packed []byte) (all [][]byte, ok bool) {
	for len(packed) > 0 {
		size, n := binary.Uvarint(packed)
		if n <= 0 || size > uint64(len(packed)-n) {
			return nil, false
		}
		end := n + int(size)
		all, packed = append(all, packed[n:end:end]), packed[end:]
	}
	return all, true
}
