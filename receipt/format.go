package receipt

import (
	"fmt"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	maxNamespace = 512
	maxError     = 512
)

// A state is how far a row has come. Its due is when some node must look at it next.
type state int64

const (
	pending   state = iota // a node is delivering it
	retrying               // a delivery has failed
	refused                // a Deliverer has refused an entry, or there is none
	delivered              // it is kept only as an answer, and is deleted when it is due
	states
)

// Times are microseconds since 1970 by the database's clock. id is the digest of a key, or
// else equals token, which names the transaction's own row.
func component() sqlrun.Component {
	return sqlrun.Component{Name: "receipt", Versions: func(d dialect.Dialect) [][]string {
		const index = "weft_receipt_due"
		create := fmt.Sprintf(`CREATE TABLE IF NOT EXISTS weft_receipt (
  due bigint NOT NULL,
  expires bigint NOT NULL,
  state smallint NOT NULL DEFAULT 0,
  attempts integer NOT NULL DEFAULT 0,
  id %[1]s NOT NULL PRIMARY KEY,
  token %[1]s NOT NULL,
  app %[2]s NOT NULL,
  error %[4]s,
  record %[3]s,
  owed %[3]s`, sqlrun.Pick(d, "bytea", "binary(16)", "blob"), sqlrun.Pick(d, `text COLLATE "C"`, "varbinary(512)", "text"),
			sqlrun.Pick(d, "bytea", "longblob", "blob"), sqlrun.Pick(d, "text", "varbinary(512)", "text"))
		if d == dialect.MySQL {
			return [][]string{{create + ",\n  KEY " + index + " (state, app, due)\n) ENGINE = InnoDB"}}
		}
		// The room on each page lets a claim be filled in without touching the indexes.
		create += "\n)" + sqlrun.Pick(d, " WITH (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.05)", "", "")
		return [][]string{{create, "CREATE INDEX IF NOT EXISTS " + index + " ON weft_receipt (state, app, due)"}}
	}}
}

// Schema returns the statements that set up the table, for those who migrate by hand.
// They are safe to repeat.
func Schema(d dialect.Dialect) (string, error) {
	if err := sqlrun.Check(d); err != nil {
		return "", fmt.Errorf("receipt: %w", err)
	}
	return component().Script(d), nil
}

// The column owed is this byte, and then each entry's kind and data as fields.
const owedFormat = 1

// encodeOwed returns nil if nothing is left to deliver.
func encodeOwed(items []*item) (owed []byte) {
	for _, it := range items {
		if it.ended && it.err == nil {
			continue
		}
		if owed == nil {
			owed = append(make([]byte, 0, 64+len(it.data)), owedFormat)
		}
		owed = fields.Append(fields.Append(owed, it.kind), it.data)
	}
	return owed
}

func decodeOwed(r *row, owed []byte) error {
	if len(owed) == 0 {
		return nil
	}
	parts, ok := fields.Split(owed[1:])
	if owed[0] != owedFormat || !ok || len(parts)%2 != 0 {
		return fmt.Errorf("%w: the receipt is damaged, or a later version of weft wrote it", ErrRefused)
	}
	for i := 0; i < len(parts); i += 2 {
		r.items = append(r.items, &item{row: r, kind: string(parts[i]), data: parts[i+1], ready: true})
	}
	return nil
}

type (
	id  [16]byte
	ids []id // bound as the right side of a condition, as in "id ?"
)

// Scan implements [sql.Scanner].
func (i *id) Scan(value any) error {
	data, _ := value.([]byte)
	if len(data) != len(i) {
		return fmt.Errorf("an id in weft_receipt has %d bytes, and not %d; delete that row", len(data), len(i))
	}
	*i = id(data)
	return nil
}
