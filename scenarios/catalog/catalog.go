package catalog

import "embed"

// FS has a folder of scenario files for each built-in target.
//
//go:embed */*.yaml
var FS embed.FS
