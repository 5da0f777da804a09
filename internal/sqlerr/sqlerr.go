// Package sqlerr reads the errors of SQL drivers without importing any. It knows
// those of pgx, lib/pq, go-sql-driver/mysql, modernc.org/sqlite and mattn/go-sqlite3.
package sqlerr

import (
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/dialect"
)

// A Reply is an error that the database has returned for a statement. The zero value stands
// for any other error, such as the network's.
type Reply struct {
	From   dialect.Dialect
	state  string // SQLSTATE, which SQLite lacks
	number int    // MySQL's error number, or SQLite's primary code
}

// Of returns the first Reply in err's tree.
func Of(err error) Reply {
	switch e := err.(type) { //nolint:errorlint // this walks the tree
	case nil:
		return Reply{}
	case interface{ SQLState() string }:
		return Reply{From: dialect.Postgres, state: e.SQLState()}
	case interface{ Unwrap() error }:
		return Of(e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			if r := Of(inner); r.From != 0 {
				return r
			}
		}
	}
	return fromFields(err)
}

func fromFields(err error) Reply {
	v := reflect.Indirect(reflect.ValueOf(err))
	if v.Kind() != reflect.Struct {
		return Reply{}
	}
	switch path := v.Type().PkgPath(); {
	case strings.Contains(path, "mysql"):
		if number, ok := field[uint16](v, "Number"); ok {
			state, _ := field[[5]byte](v, "SQLState")
			return Reply{dialect.MySQL, string(state[:]), int(number)}
		}
	case strings.Contains(path, "sqlite"):
		if e, ok := err.(interface{ Code() int }); ok { // modernc, with the extended code above
			return Reply{From: dialect.SQLite, number: e.Code() & 0xff}
		}
		if code, ok := field[int](v, "Code"); ok { // mattn
			return Reply{From: dialect.SQLite, number: code}
		}
	}
	return Reply{}
}

func field[T any](v reflect.Value, name string) (value T, ok bool) {
	if v = v.FieldByName(name); !v.IsValid() || !v.CanConvert(reflect.TypeFor[T]()) {
		return value, false
	}
	return reflect.TypeAssert[T](v.Convert(reflect.TypeFor[T]()))
}

func (r Reply) is(from dialect.Dialect, numbers ...int) bool {
	return r.From == from && slices.Contains(numbers, r.number)
}

// Refused reports whether the statement was rejected for its values, and would be again.
func (r Reply) Refused() bool {
	const (
		badData, brokenConstraint           = "22", "23"
		badSetting                          = "22023" // which refuses a connection
		raised, signalled                   = "P0001", "45000"
		truncated, wrongString, failedCheck = 1265, 1366, 3819 // which have no telling state
		tooBig, constraint                  = 18, 19
	)
	return strings.HasPrefix(r.state, badData) && r.state != badSetting || strings.HasPrefix(r.state, brokenConstraint) ||
		r.state == raised || r.state == signalled ||
		r.is(dialect.MySQL, truncated, wrongString, failedCheck) || r.is(dialect.SQLite, tooBig, constraint)
}

// Clashed reports whether work was undone by a conflict with another transaction, and may
// succeed if it is repeated.
func (r Reply) Clashed() bool {
	const (
		serialization, deadlock = "40001", "40P01" // MySQL's deadlock has the first
		snapshot                = 1020
		busy, locked            = 5, 6
	)
	return r.state == serialization || r.state == deadlock || r.is(dialect.MySQL, snapshot) || r.is(dialect.SQLite, busy, locked)
}

// ReadOnly reports whether a server refused to write.
func (r Reply) ReadOnly() bool {
	const (
		transaction  = "25006"
		option, mode = 1290, 1836
	)
	return r.state == transaction || r.is(dialect.MySQL, option, mode)
}

// LacksSession reports whether PostgreSQL's prepared statements were not those that the client had made.
func (r Reply) LacksSession() bool { return r.state == "42P05" || r.state == "26000" }

// LockTimedOut reports whether MySQL has given up waiting for a row.
func (r Reply) LockTimedOut() bool { return r.is(dialect.MySQL, 1205) }

// Down reports whether the database could not be reached, has dropped the connection, or
// takes no work for now. The end of a context is none of these.
func Down(err error) bool {
	const (
		connection, shutdown, tooManyClients = "08", "57P0", "53300"
		killed, idle                         = 1927, 4031 // MySQL's others have the first state
	)
	if r := Of(err); r.From != 0 {
		return strings.HasPrefix(r.state, connection) || strings.HasPrefix(r.state, shutdown) || r.state == tooManyClients || r.is(dialect.MySQL, killed, idle)
	}
	if err == nil {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	_, lookup := errors.AsType[*net.DNSError](err)
	text := err.Error() // MySQL's driver and pgx have no types for these
	return network || lookup || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		strings.HasSuffix(text, "invalid connection") || strings.HasSuffix(text, "conn closed")
}
