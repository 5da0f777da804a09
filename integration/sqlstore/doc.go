// Package sqlstore tests store/sqlstore on real databases, through each driver
// that it supports.
package sqlstore
