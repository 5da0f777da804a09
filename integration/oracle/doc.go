// Package oracle tests that the cache never changes an answer.
//
// A seed gives a random program: scripts for the cached methods of a [Service],
// and requests by several users of several tenants. Each request runs on a
// Service with the cache and on one without, and both must give the same
// results, errors, panics and arguments. The programs use the cache correctly,
// so any difference is a fault of weft.
//
//	go test ./oracle -seeds 500                  # a longer run
//	go test ./oracle -seed 7 -seeds 1            # one program again
//	go test ./oracle -without panic,put          # leave out kinds of steps
//	go test ./oracle -uncached                   # check the test itself
//
// To add a directive, give Service a method with it in service.go, and add a line
// to kinds in steps_test.go. A step that can run in a cached body must not write,
// and must list the rows that it reads.
package oracle

//go:generate go tool weft gen
