"""Files and rows in, examples out."""
