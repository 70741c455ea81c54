"""Reading and writing text: tokens, quantities, units, periods, markup and spreadsheet cells."""
