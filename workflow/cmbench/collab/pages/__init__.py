"""The first study's pages, figures and claims, all made from its tables."""
