"""The pages that show both studies."""
