"""From bytes to a Table: readers, layout, spellings and the kinds of columns."""
