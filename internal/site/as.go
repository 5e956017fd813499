package site

// As finds an optional interface that does no I/O, also behind a provider that stands in for another.
// One that does I/O is asserted directly, so that a stand-in never reaches the real site.
func As[T any](provider Provider) (T, bool) {
	if standIn, ok := provider.(interface{ Unwrap() Provider }); ok {
		provider = standIn.Unwrap()
	}
	found, ok := provider.(T)
	return found, ok
}
