package registry

// Handle is the shape of schema.Schema: it holds a registry where only the engine can reach it.
type Handle struct{ registry *Registry }

// NewHandle wraps r.
func NewHandle(r *Registry) *Handle { return &Handle{r} }

// Of returns the registry behind a schema.
func Of[S ~struct{ registry *Registry }](schema *S) *Registry {
	if schema == nil || Handle(*schema).registry == nil {
		Panicf("the schema is missing: make one with schema.New")
	}
	return Handle(*schema).registry
}
