"""Memory backends behind one small interface, for either study."""
