// Package data tests packages datasource and tx on real databases, through
// generated code, with plain SQL, pgx, sqlc, sqlx, bun, ent, GORM and the cache.
//
// The packages under sqlc/ are the output of sqlc v1.31.1. To renew them, run
// "sqlc generate" there.
package data

//go:generate go tool weft gen
