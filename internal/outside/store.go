package outside

import (
	"context"
	"fmt"
	"sync"

	"github.com/podsim/podsim/sim/trace"
)

// A Store holds the states of one run.
type Store struct {
	record func(trace.Change)

	mu     sync.Mutex
	states map[string]state
}

// The zero state is one that has never been changed.
type state struct {
	version int
	encoded []byte
	object  *trace.Object
}

// NewStore returns an empty store that passes each change to record, which must not block.
func NewStore(record func(trace.Change)) *Store {
	return &Store{record: record, states: map[string]state{}}
}

// A Client is one actor's access to a store.
type Client struct {
	Store *Store
	Actor string
	// Lifetime ends when the actor does. Every call fails from then on.
	Lifetime context.Context
	// Wait returns when a write may take its place in the trace.
	Wait func(name string, encoded []byte) error
}

// Get returns a state as JSON, or nil if it has never been changed.
func (c *Client) Get(name string) ([]byte, error) {
	current, err := c.read(name)
	return current.encoded, err
}

// Update replaces a state with what change makes of it, unless that is nil. No lock is held while change runs,
// since a goroutine that waits for one stops virtual time. So it runs again if another write has come first.
func (c *Client) Update(name string, change func(encoded []byte) ([]byte, error)) error {
	for first := true; ; first = false {
		base, err := c.read(name)
		if err != nil {
			return err
		}
		encoded, err := change(base.encoded)
		if err != nil || encoded == nil {
			return err
		}
		if first {
			if err := c.Wait(name, encoded); err != nil {
				return err
			}
		}
		if written, err := c.write(name, base, encoded); written || err != nil {
			return err
		}
	}
}

func (c *Client) read(name string) (state, error) {
	c.Store.mu.Lock()
	defer c.Store.mu.Unlock()
	if err := c.checkAlive(); err != nil {
		return state{}, err
	}
	return c.Store.states[name], nil
}

// write reports false if base is no longer the present state.
func (c *Client) write(name string, base state, encoded []byte) (bool, error) {
	object, err := newObject(name, base.version+1, encoded)
	if err != nil {
		return false, err
	}
	c.Store.mu.Lock()
	defer c.Store.mu.Unlock()
	// This is asked under the lock, so that no write of a crashed controller follows a read of the next one.
	if err := c.checkAlive(); err != nil || c.Store.states[name].version != base.version {
		return false, err
	}
	c.Store.states[name] = state{version: base.version + 1, encoded: encoded, object: object}
	change := trace.Change{Type: trace.Modified, Actor: c.Actor, Object: object, Previous: base.object}
	if base.object == nil {
		change.Type = trace.Added
	}
	c.Store.record(change)
	return true, nil
}

func (c *Client) checkAlive() error {
	if err := c.Lifetime.Err(); err != nil {
		return fmt.Errorf("the %s has ended: %w", c.Actor, err)
	}
	return nil
}
