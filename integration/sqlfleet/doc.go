// Package sqlfleet tests sqlstore.Use: nodes that share nothing but their database.
package sqlfleet
