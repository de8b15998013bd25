"""One run of `link`: its options, inputs, result and outputs."""
