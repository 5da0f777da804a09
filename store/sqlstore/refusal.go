package sqlstore

import (
	"errors"
	"reflect"
	"slices"
	"strings"
)

// refused reports whether the database rejected a statement for its values, and
// would do so again. Whatever is not known to be that counts as an outage.
func (d Dialect) refused(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if pick(d, postgresRefused, mysqlRefused, sqliteRefused)(err) {
			return true
		}
	}
	return false
}

// refusedState knows the SQLSTATEs of bad data, a broken constraint, and a
// trigger's objection in PostgreSQL and in MySQL.
func refusedState(state string) bool {
	return strings.HasPrefix(state, "22") || strings.HasPrefix(state, "23") || state == "P0001" || state == "45000"
}

func postgresRefused(err error) bool {
	e, ok := err.(interface{ SQLState() string })
	return ok && refusedState(e.SQLState())
}

func mysqlRefused(err error) bool {
	state, _ := field[[5]byte](err, "SQLState")
	number, _ := field[uint16](err, "Number")
	// MySQL gives these no telling state: data truncated, a wrong string, a failed check.
	return refusedState(string(state[:])) || slices.Contains([]uint16{1265, 1366, 3819}, number)
}

func sqliteRefused(err error) bool {
	const tooBig, constraint = 18, 19
	code := sqliteCode(err)
	return code == tooBig || code == constraint
}

// field reads a field of a driver's error, whose type cannot be named here.
func field[T any](err error, name string) (value T, ok bool) {
	v := reflect.Indirect(reflect.ValueOf(err))
	if v.Kind() != reflect.Struct {
		return value, false
	}
	if v = v.FieldByName(name); !v.IsValid() || !v.CanConvert(reflect.TypeFor[T]()) {
		return value, false
	}
	return reflect.TypeAssert[T](v.Convert(reflect.TypeFor[T]()))
}
