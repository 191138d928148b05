package cli

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
)

// A checkedOutput is standard output. It remembers the first write that failed, since most callers ignore the errors of printing.
type checkedOutput struct {
	to io.Writer
	// readerLeft is called if it is a pipe that nobody reads any more.
	readerLeft func(error)

	mu  sync.Mutex
	err error
}

func (o *checkedOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.to.Write(p)
	if err != nil && o.err == nil {
		o.err = err
	}
	if errors.Is(err, syscall.EPIPE) {
		o.readerLeft(o.err)
	}
	return n, err
}

// addFailure returns a command's error together with that of a write, unless it has that already.
func (o *checkedOutput) addFailure(err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil || errors.Is(err, o.err) {
		return err
	}
	return errors.Join(err, fmt.Errorf("the output is incomplete: %w", o.err))
}
