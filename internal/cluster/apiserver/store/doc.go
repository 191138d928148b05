// Package store keeps the API server's objects, with enough of their past to resume a watch or
// continue a list. It does what etcd and the watch cache do, and knows no rule of any kind.
//
// A Store is not safe for concurrent use. A Watcher's Next and Stop are.
package store
