"""The project's own programs, which the kit holds by default."""
