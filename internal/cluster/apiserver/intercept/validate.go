package intercept

import (
	"cmp"
	"context"
	"sync"
)

// Validate holds the request to the policies, and then calls the validating webhooks side by side.
func (r *Request) Validate() error {
	if err := r.enforcePolicies(); err != nil {
		return err
	}
	calls, err := r.validatingCalls()
	if err != nil || len(calls) == 0 {
		return err
	}
	err = r.Unlocked(func(ctx context.Context) {
		var others sync.WaitGroup
		for _, c := range calls[1:] {
			others.Go(func() { c.send(ctx, r.Caller) })
		}
		calls[0].send(ctx, r.Caller)
		others.Wait()
	})
	if err != nil {
		return err
	}
	// A real server gives the error that arrives first. Here a time-out comes last, and the rest in the webhooks' order.
	var prompt, late error
	for _, c := range calls {
		if err := c.verdict(r.Warn); c.timedOut() {
			late = cmp.Or(late, err)
		} else {
			prompt = cmp.Or(prompt, err)
		}
	}
	return cmp.Or(prompt, late)
}

func (r *Request) validatingCalls() (calls []*review, err error) {
	hooks := r.validatingHooks()
	if len(hooks) == 0 {
		return nil, nil
	}
	versions := r.versions()
	for _, hook := range hooks {
		call, err := r.match(hook, versions)
		if err != nil {
			return nil, err
		}
		if call != nil {
			calls = append(calls, call)
		}
	}
	return calls, nil
}
