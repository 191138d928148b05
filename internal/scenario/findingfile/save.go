package findingfile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// longestName is in letters, which take up to four of the 255 bytes that a file's name may have.
const longestName = 56

// These are what every file system, and a Go module, can have in a name.
var (
	unfitForAName     = regexp.MustCompile(`[^\p{L}0-9_-]+`)
	reservedOnWindows = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// Name returns a name for a scenario and its file. Where the text cannot give one, a checksum of it tells findings apart.
func Name(text string) string {
	name := strings.Trim(unfitForAName.ReplaceAllString(text, "-"), "-")
	if letters := []rune(name); name == "" || len(letters) > longestName || reservedOnWindows.MatchString(name) {
		sum := fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(text)))
		if name == "" {
			return "finding" + sum
		}
		return string(letters[:min(len(letters), longestName-len(sum))]) + sum
	}
	return name
}

// Save writes a finding's file in a folder, and returns its path. The file is never hidden, and never replaces
// another: findings get committed, so where the name is taken, if only in another case, it numbers the new one.
func Save(folder, name string, file []byte) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	neighbours, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	name = Name(name)
	for n, base := 2, name+".yaml"; ; n, base = n+1, fmt.Sprintf("%s-%d.yaml", name, n) {
		path := filepath.Join(folder, base)
		if !slices.ContainsFunc(neighbours, func(other fs.DirEntry) bool { return strings.EqualFold(other.Name(), base) }) {
			// Another shard may be saving the same name.
			if err := create(path, file); !errors.Is(err, fs.ErrExist) {
				return path, err
			}
		}
		if holds(path, file) {
			return path, nil
		}
	}
}

func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func holds(path string, content []byte) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	existing, err := os.ReadFile(path)
	return err == nil && bytes.Equal(existing, content)
}
