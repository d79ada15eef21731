package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Money is an amount in billionths of a US dollar, so that sums are exact.
type Money int64

// maxUSD is larger than any real amount, and so far below the limit of int64 that sums cannot overflow.
const maxUSD = 1e6

// USD converts dollars to Money.
func USD(dollars float64) Money { return Money(math.Round(min(dollars, maxUSD) * 1e9)) }

// USD returns the amount in dollars.
func (m Money) USD() float64 { return float64(m) / 1e9 }

// UpToCents rounds up to whole cents.
func (m Money) UpToCents() Money {
	const cent = 1e7
	return (m + cent - 1) / cent * cent
}

// Dollars is Money that JSON shows as US dollars, for reports.
type Dollars Money

// MarshalJSON implements json.Marshaler.
func (d Dollars) MarshalJSON() ([]byte, error) { return json.Marshal(Money(d).USD()) }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Dollars) UnmarshalJSON(data []byte) error {
	var usd float64
	err := json.Unmarshal(data, &usd)
	*d = Dollars(USD(usd))
	return err
}

func (d Dollars) String() string { return Money(d).String() }

// String shows cents, and more digits where cents would hide a cost.
func (m Money) String() string {
	usd := m.USD()
	switch {
	case m == 0 || usd >= 0.1:
		return fmt.Sprintf("$%.2f", usd)
	case usd < 0.0001:
		return "<$0.0001"
	default:
		return fmt.Sprintf("$%.4f", usd)
	}
}

// Cap is an amount that the user gives as a budget, in a flag or in JSON.
type Cap Money

// Set implements pflag.Value.
func (c *Cap) Set(text string) error {
	amount, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	// The range is negated as a whole, so that NaN is refused too.
	if err != nil || !(amount >= 1e-6 && amount <= maxUSD) {
		return errors.New("give an amount of US dollars above 0, such as 7.50")
	}
	*c = Cap(USD(amount))
	return nil
}

func (c *Cap) String() string { return fmt.Sprint(Money(*c).USD()) }

// Type implements pflag.Value.
func (c *Cap) Type() string { return "dollars" }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Cap) UnmarshalJSON(data []byte) error { return c.Set(string(data)) }
