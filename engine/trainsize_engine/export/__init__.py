"""Cards as PDF, HTML, Excel and figures, and rows as files."""
