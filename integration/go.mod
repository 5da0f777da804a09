module github.com/weft/weft/integration

go 1.26.0

require (
	golang.org/x/mod v0.43.0
	golang.org/x/tools v0.53.0
)

require (
	github.com/aymanbagabas/go-udiff v0.4.2 // indirect
	github.com/maypok86/otter/v2 v2.4.0 // indirect
	github.com/weft/weft v0.0.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
)

replace github.com/weft/weft => ..

tool github.com/weft/weft/cmd/weft
