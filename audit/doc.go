// Package audit keeps a trail of who did what.
//
// A call's record is appended to a journal on the local disk before the call
// returns, and delivered from there to a [Sink] in batches. So a call never waits
// for the database, and neither an outage nor a crash loses a record.
package audit
