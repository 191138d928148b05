// Package route reads what an API request asks for, as kube-apiserver does.
package route
