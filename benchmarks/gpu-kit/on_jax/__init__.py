"""What the kit does in a process that has JAX and the `hlogpu` package."""
