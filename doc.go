// Package weft is the runtime behind //weft: directives.
//
// A directive above a method named doGet makes "go tool weft gen" write a
// method Get that runs doGet inside a chain of advice. Chains are built once,
// when a value is woven into an [App], and are ordered by [Stage].
//
// Most programs need only [New], [App.Start], [App.Stop] and [WithCaller].
// Errors have a [Code], which transports map to their statuses. [AfterCommit] waits
// for a transaction, and an [Advisor] reaches many methods without a directive.
//
// The author of an aspect uses [Method], and two more packages: txn tells what
// became of a call's writes, and vary tells whom a result may be given to. The
// built-in concerns use nothing else. Package weftgen is for generated code only.
package weft
