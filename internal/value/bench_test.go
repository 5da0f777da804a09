package value_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/weft/weft/internal/value"
)

func BenchmarkRows(b *testing.B) {
	type row struct {
		ID         int64
		Name, Code string
		Tags       []string
		At         time.Time
	}
	rows := make([]row, 34)
	for i := range rows {
		rows[i] = row{int64(i), "a name", "code", []string{"a"}, time.Unix(1e9, 0).UTC()}
	}
	typ, args, data := typeOf[[]row](b), value.ArgsOf(reflect.TypeOf(rows)), encode(b, rows)
	buf := make([]byte, 0, len(data))
	for name, run := range map[string]func(){
		"Clone":  func() { _, _ = typ.Clone(&rows) },
		"Append": func() { _, _ = typ.Append(buf, &rows) },
		"Decode": func() { _ = typ.Decode(data, new([]row)) },
		"Size":   func() { _, _ = typ.Size(&rows, 1<<20) },
		"Digest": func() { args.Digest(&rows) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
