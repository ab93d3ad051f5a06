package jq

import "time"

// WithTimeout gives the filter with another deadline.
func WithTimeout(f Filter, timeout time.Duration) Filter {
	changed := *f.(*filter)
	changed.timeout = timeout
	return &changed
}
