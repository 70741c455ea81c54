"""Silent Rotation: a fleet of agents mends a test whose right answer is in their memory alone."""
