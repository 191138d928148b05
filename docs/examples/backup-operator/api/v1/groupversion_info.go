// Package v1 is the API of the group storage.example.com.
package v1

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

var builder = &scheme.Builder{GroupVersion: schema.GroupVersion{Group: "storage.example.com", Version: "v1"}}

// AddToScheme registers the group's types.
var AddToScheme = builder.Register(&Backup{}, &BackupList{}).AddToScheme
