"""The numerical machinery under every method."""
