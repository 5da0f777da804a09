// Package audit keeps a trail of who did what.
//
// A call that writes in a transaction commits its record with its data, in a receipt.
// Any other call appends it to a journal on the local disk before it returns. From both,
// records are delivered to a [Sink] in batches, so neither an outage nor a crash loses one.
package audit
