// Package integration tests weft from outside: as a dependency of another
// module, and through the code in its manual.
//
// The tests read the whole checkout, which go test's cache does not see. Run
// them with -count=1, as scripts/test does.
//
// # Packages
//
// Tests that need a server or another library are in the packages below this one.
//
//	Package   What it tests
//	audit     the audit trail, while its process is killed and its database stops
//	console   console, in a browser
//	data      datasource, pgxsource and tx, with each driver and SQL library
//	drill     three nodes of the example, under load and faults
//	fleet     store/redisstore: the cache, connections and failover
//	guards    store/redisstore: limits and dedupe; also validate
//	jobs      schedule, in several processes
//	locks     the locks of store/redisstore and store/sqlstore, also beside ShedLock
//	oracle    that the cache never changes an answer
//	otel      otelweft
//	protobuf  protobuf messages in keys, cached results and replays
//	queues    job, job/riverjob and job/asynqjob
//	receipts  receipt, under datasource and pgxsource
//	released  that what the first version stored opens whole
//	scope     auth, scope and scope/ruoyi
//	sqlfleet  store/sqlstore as a whole store
//	sqlstore  store/sqlstore: the audit table and RuoYi's tables
//	web       web, ginweft and echoweft, under each router and across nodes
//
// Package servers starts the servers for them all.
//
// # Code in the manual
//
// Each Go block of a Markdown page in the root or under docs/ follows a comment
// that names its file in the module example.com/shop:
//
//	<!-- file: users/users.go -->
//
// All pages make up that one module, which is generated, vetted and tested. It
// may use what this module's go.mod requires. A block that has no package clause
// gets its directory's, and imports of weft's packages and the standard library.
// Code that readers need not see goes inside the comment, in place of a block:
//
//	<!-- file: users/types.go
//	type User struct{ Name string }
//	-->
//
// # Tutorials
//
// docs/tutorial.md and README.zh-CN.md are not part of that module. Each is followed
// from top to bottom in a module of its own, as a reader would follow it:
//
//   - A Go block writes its file, or replaces it.
//   - A diff block under <!-- edit: app.go --> changes one place in that file.
//   - In a console block, each line that begins with "$ " is run, and must print the
//     lines below it. ./shop runs in the background until the next change of a file.
//   - A console block without a command is what a running ./shop must print.
//
// The "go mod" commands are skipped, and this module's requirements are used. To
// run them too, from an empty folder, use go test -run Tutorials -fresh.
package integration
