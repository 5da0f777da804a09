// Package integration tests weft from outside: as a dependency of another
// module, and through the code in its manual.
//
// The tests read the whole checkout, which go test's cache does not see. Run
// them with -count=1, as scripts/test does.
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
