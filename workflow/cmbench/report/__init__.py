"""Tables, figures and pages, as any study writes them."""
