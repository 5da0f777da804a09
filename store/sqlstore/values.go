package sqlstore

import (
	"fmt"
	"iter"
	"net/netip"
	"strconv"
	"strings"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/sqlerr"
)

func decimal[T ~uint8 | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func addrText(addr netip.Addr) string {
	if !addr.IsValid() {
		return ""
	}
	return addr.WithZone("").String()
}

// parts splits a batch into what one statement may carry. MySQL takes 65,535
// parameters and, as it is often set up, 4 MiB, of which hex uses two bytes for one. SQLite
// takes 32,766, but binds many of them slowly.
func (d flavor) parts(batch []audit.Record) iter.Seq[[]audit.Record] {
	maxRows, maxBytes := pick(d, 4096, 500, 100), pick(d, 4<<20, 512<<10, 4<<20)
	return func(yield func([]audit.Record) bool) {
		for len(batch) > 0 {
			n := 0
			for size := 0; n < min(len(batch), maxRows) && size < maxBytes; n++ {
				for _, c := range textColumns {
					size += len(*c.of(&batch[n]))
				}
			}
			if !yield(batch[:n]) {
				return
			}
			batch = batch[n:]
		}
	}
}

// valuesOf returns the VALUES clause of n rows.
func valuesOf(n int, marks []string) string {
	row := "(" + strings.Join(marks, ", ") + ")"
	return " VALUES " + strings.Repeat(row+", ", n-1) + row
}

// markRefusal marks the error of an INSERT of records if it is a refusal.
func markRefusal(err error) error {
	if sqlerr.Of(err).Refused() {
		return fmt.Errorf("%w: %w", audit.ErrRefused, err)
	}
	return err
}
