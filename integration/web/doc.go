// Package web tests the web edge under real routers, and across nodes on Redis.
package web
