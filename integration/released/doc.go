// Package released tests that what the first version of weft stored opens whole.
//
// That version's own code wrote the files in testdata, by running the program in
// testdata/writer on this package's shop.go. Never edit them. The writer's comment says
// how to run it again, which is needed only to add a case.
//
// Smaller cases that need no server are beside their code: the records of many types of
// key and result in dedupe and internal/value, and a journal in audit.
package released
