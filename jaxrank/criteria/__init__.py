"""Methods that rank items from a table of criteria."""
