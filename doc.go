// Package weft is the runtime behind //weft: directives.
//
// A directive above a method named doGet makes "go tool weft gen" write a
// method Get that runs doGet inside a chain of advice. Chains are built once,
// when a value is woven into an [App], and are ordered by [Stage].
//
// Most programs need only [New], [App.Start], [App.Stop] and [WithCaller].
// Authors of aspects use [Method]; an [Advisor] reaches many methods without a
// directive.
//
// Concerns never import each other. They cooperate through four ideas that
// travel in the context:
//
//   - the [Caller]: who is asking, for which tenant, from where;
//   - the [Partition]: what a result depends on besides its arguments;
//   - the transaction's [Outcome]: whether one is open, and what runs after it;
//   - [Detach]: what of all this background work keeps.
package weft

// SupportsGeneratedVersion1 is referred to by generated code, so that output
// which this runtime cannot run fails to compile. To mend that, run go generate.
const SupportsGeneratedVersion1 = true
