"""Moving pictures of a trajectory: a film, or a page that plays it."""
