// Package receipt stores what a transaction owes in that transaction, and delivers it
// afterwards. Applications get that from the audit, dedupe and cache directives, and need
// this package only to owe something of their own:
//
//	receipt.Of(app).Handle("mail1", sendMails) // on every node, before Start
//	...
//	receipt.Of(app).Add(ctx, "mail1", message) // in a transaction
//
// A receipt is a row of the table weft_receipt. The node that committed it delivers its
// entries at once, and then marks it as delivered, in a batch. If that has not happened
// after five seconds, any node of the App takes it. So an entry is delivered at least
// once if its transaction has committed, and never otherwise.
//
// An aspect that runs outside the transaction is a txn.Participant, and writes an [Entry]
// or claims a [Key]. A data layer opens a [Table] for each database, and a [Receipt]
// for each transaction.
//
// Its tests need real servers, so they are in the module integration: see receipts there.
package receipt
