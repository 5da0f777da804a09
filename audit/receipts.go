package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/receipt"
)

// receiptKind is that of an entry which is one record, as the journal holds it.
const receiptKind = "audit1"

// deliverEntries is the trail's [receipt.Deliverer].
func (t *Trail) deliverEntries(ctx context.Context, entries [][]byte) error {
	records, places := make([]Record, 0, len(entries)), make(map[ID]int, len(entries))
	for _, entry := range entries {
		r, err := parseRecord(entry)
		if err != nil {
			return fmt.Errorf("%w: audit: %w", receipt.ErrRefused, err)
		}
		// A call of several transactions may have left two. The later has its result.
		if at, again := places[r.ID]; !again {
			places[r.ID], records = len(records), append(records, r)
		} else if r.Result != "" || r.Status != StatusSuccess {
			records[at] = r
		}
	}
	switch err := t.write(ctx, records); {
	case errors.Is(err, ErrRefused):
		return fmt.Errorf("%w: audit: %w", receipt.ErrRefused, err)
	case err != nil:
		return fmt.Errorf("audit: %w", err)
	}
	t.delivered.add(len(records))
	return nil
}
