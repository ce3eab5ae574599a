"""Run a scenario, or step a simulation, from Python."""
