"""One module for each provider, named as the config names it. docs/guides/extending.md says what one holds."""
