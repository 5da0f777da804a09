// Package pricepb is the service's protocol, as protoc generates it from price.proto.
package pricepb
