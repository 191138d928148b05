package outfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a file is read to tell its kind.
const headSize = 64 << 10

// A File is where a report goes.
type File struct {
	Path string
	Kind Kind
}

// IsStream reports whether the file is a pipe, a terminal or the like, where what is written cannot be replaced later.
func (f File) IsStream() bool {
	info, err := os.Stat(f.Path)
	return err == nil && (info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice|fs.ModeSocket) != 0 || f.standardStream() != nil)
}

// standardStream returns standard output or error, if the path leads there. To open it again would empty a log that it goes to.
func (f File) standardStream() *os.File {
	info, err := os.Stat(f.Path)
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, ownErr := stream.Stat(); err == nil && ownErr == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// check fails unless the path is free, a stream, an empty file or a report of the kind. It follows links.
func (f File) check() error {
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || f.IsStream():
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s: a folder is there; give the name of a file", f.Path)
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	head, err := io.ReadAll(transform.NewReader(io.LimitReader(file, headSize), unicode.BOMOverride(transform.Nop)))
	if err != nil || len(bytes.TrimSpace(head)) == 0 || f.Kind.begins.Match(head) {
		return err
	}
	return fmt.Errorf("%s: the file is not %s, so it is not replaced; remove it, or write elsewhere", f.Path, f.Kind.name)
}

// Write replaces the file with what content writes, if [Check] allows that. It makes the folder.
func (f File) Write(content func(io.Writer) error) error {
	var text bytes.Buffer
	if err := content(&text); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	if stream := f.standardStream(); stream != nil {
		_, err := text.WriteTo(stream)
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil { //nolint:gosec // a report is for sharing; the umask applies
		return err
	}
	return os.WriteFile(f.Path, text.Bytes(), 0o666) //nolint:gosec // as above
}
