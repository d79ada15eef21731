package source

// Function is a function, method or named test.
type Function struct {
	Name string
	// Start and End are lines, from 1, inclusive. Start includes decorators and attributes.
	Start, End int
}

// Functions lists what a file defines, in order.
func Functions(path, content string) []Function { return nil }

// Mask blanks comments and the insides of string literals.
func Mask(path, content string) string { return content }
