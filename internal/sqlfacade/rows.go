package sqlfacade

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"io"
	"reflect"
)

// rows presents a real driver's rows, with their column types, as a driver's.
type rows struct {
	inner   *sql.Rows
	columns []*sql.ColumnType
	values  []any
	targets []any // point at values
}

func (r *rows) describe() (err error) {
	r.columns, err = r.inner.ColumnTypes()
	r.values, r.targets = make([]any, len(r.columns)), make([]any, len(r.columns))
	for i := range r.values {
		r.targets[i] = &r.values[i]
	}
	return err
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.columns))
	for i, column := range r.columns {
		names[i] = column.Name()
	}
	return names
}

func (r *rows) Next(dest []driver.Value) error {
	if !r.inner.Next() {
		return cmp.Or(final(r.inner.Err()), io.EOF)
	}
	err := r.inner.Scan(r.targets...)
	for i, value := range r.values {
		dest[i] = value
	}
	return err
}

func (r *rows) Close() error { return final(r.inner.Close()) }

// HasNextResultSet is false once the real rows have closed themselves, as they
// do after the last row of the last set.
func (r *rows) HasNextResultSet() bool {
	_, err := r.inner.Columns()
	return err == nil
}

func (r *rows) NextResultSet() error {
	if !r.inner.NextResultSet() {
		return cmp.Or(final(r.inner.Err()), io.EOF)
	}
	return r.describe()
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns[i].DatabaseTypeName() }
func (r *rows) ColumnTypeLength(i int) (int64, bool)    { return r.columns[i].Length() }
func (r *rows) ColumnTypeNullable(i int) (bool, bool)   { return r.columns[i].Nullable() }
func (r *rows) ColumnTypeScanType(i int) reflect.Type   { return r.columns[i].ScanType() }

func (r *rows) ColumnTypePrecisionScale(i int) (int64, int64, bool) {
	return r.columns[i].DecimalSize()
}
