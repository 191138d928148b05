// Package newfile writes files that must not replace any other.
package newfile

import (
	"errors"
	"io/fs"
	"os"
)

// Write is [os.WriteFile], but fails with [fs.ErrExist] if anything has that name, be it a link that leads nowhere.
// It leaves no part of a file behind.
func Write(name string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
