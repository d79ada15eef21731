package gate

import (
	"context"
	"errors"
	"fmt"

	"bob/internal/base/proc"
	"bob/internal/record/journal"
	"bob/internal/workspace/sandbox"
	"bob/internal/workspace/services"
)

// Run tries a command again if one of the project's own services does not come up, so that a single mishap decides nothing.
// A service that has used all of its time is not waited for twice.
func (c sandboxCheckout) Run(ctx context.Context, cmd sandbox.Command) (proc.Result, error) {
	result, err := c.Checkout.Run(ctx, cmd)
	if sandbox.IsProjectServiceError(err) && !services.TimedOut(err) {
		return c.Checkout.Run(ctx, cmd)
	}
	return result, err
}

// variantCheckout is a checkout whose files are altered. An alteration that breaks a service has made the command fail.
type variantCheckout struct{ checkout }

func (c variantCheckout) Run(ctx context.Context, cmd sandbox.Command) (proc.Result, error) {
	result, err := c.checkout.Run(ctx, cmd)
	if sandbox.IsProjectServiceError(err) {
		return proc.Result{Exit: 1, Output: err.Error()}, nil
	}
	return result, err
}

// asBaselineError turns the failure of a service on the base into a [BaselineError]. It returns any other error as it is.
func asBaselineError(err error) error {
	failure, ok := errors.AsType[*sandbox.ServiceError](err)
	if !ok {
		return err
	}
	fix := "Fix that on this machine."
	if failure.OfProject {
		fix = "Fix its `start` or `ready` in `services`, or install what it needs in `setup`."
	}
	return &BaselineError{What: failure.Reason, Fix: fix, OfService: true}
}

// blameServiceFailure returns a failed check if a service that has just failed does come up on the base.
// Otherwise the change is not the cause, and it returns an error.
func blameServiceFailure(ctx context.Context, t *tester, base string, failure error) (journal.Check, error) {
	onBase := t.at(base)
	defer onBase.close()
	if _, err := onBase.runScript(ctx, ":"); err != nil {
		return journal.Check{}, fmt.Errorf("the services do not come up without the change either, so it is not to blame: %w", err)
	}
	return fail(journal.GateSetup, "The services come up without this change. With it, %v", failure), nil
}
