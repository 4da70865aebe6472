"""What `commute export` writes: a workbook, figures, and a document that can be edited."""
