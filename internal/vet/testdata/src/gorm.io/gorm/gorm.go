// Package gorm is a stub.
package gorm

import "context"

type DB struct{ Error error }

func (db *DB) WithContext(context.Context) *DB { return db }
func (db *DB) Where(any) *DB                   { return db }
func (db *DB) Find(any) *DB                    { return db }
func (db *DB) Transaction(func(*DB)) error     { return nil }
func (db *DB) Use(any) error                   { return nil }
