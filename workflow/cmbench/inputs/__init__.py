"""Reading the files that people write: text, tables, dates and schemas."""
