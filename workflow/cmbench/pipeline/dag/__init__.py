"""What the rules need to know: which worlds and runs there are, what each job reads, and its command line."""
