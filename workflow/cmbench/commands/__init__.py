"""What the `cmbench` command does, one module per subcommand."""
