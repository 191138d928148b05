package script

import "embed"

// Source is this package's files. The kind backend builds the stub from them where there is no checkout.
//
//go:embed *.go
var Source embed.FS
