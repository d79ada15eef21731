// Package usage defines the error for a request that is wrong in itself, such as a bad flag or an unknown id.
// The command line exits with code 2 for it, and the dashboard answers 400 or 404.
package usage

import (
	"errors"
	"fmt"
)

// Error says that the user's request is wrong, and that nothing was done. Its text gives the cause and the way out.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf returns an [Error] with a formatted message.
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }

// Is reports whether err is or wraps an [Error].
func Is(err error) bool {
	_, ok := errors.AsType[Error](err)
	return ok
}
