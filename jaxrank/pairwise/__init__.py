"""Methods that rate items from the results of games between pairs of them."""
