"""Other programs: the environments that hold them, and a supervisor that leaves none of them running."""
