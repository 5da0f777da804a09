module github.com/weft/weft/examples/grpc

go 1.26.0

require (
	github.com/weft/weft v0.0.0
	google.golang.org/genproto/googleapis/rpc v0.0.0-20260921155816-b14227669459
	google.golang.org/grpc v1.86.0
	google.golang.org/protobuf v1.36.12
)

require github.com/sony/gobreaker/v2 v2.4.0 // indirect

require (
	github.com/aymanbagabas/go-udiff v0.4.2 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/maypok86/otter/v2 v2.4.0 // indirect
	github.com/weft/weft/grpcweft v0.0.0-00010101000000-000000000000
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/net v0.65.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/weft/weft => ../..

tool github.com/weft/weft/cmd/weft

replace github.com/weft/weft/grpcweft => ../../grpcweft
