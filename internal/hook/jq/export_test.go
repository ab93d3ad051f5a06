package jq

import "time"

// WithTimeout gives the filter with another deadline.
func WithTimeout(f Filter, timeout time.Duration) Filter {
	return &filter{text: f.(*filter).text, code: f.(*filter).code, timeout: timeout}
}

// StepsOf is how many steps the filter's next run gets.
func StepsOf(f Filter) int { return f.(*filter).steps() }
