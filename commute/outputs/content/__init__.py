"""What a reader is shown, as plain data: sentences, tables, series, and classes with legends.

All of it comes from a `Published` study, by way of `story.Story`. It holds no markup, so that
pages, documents, workbooks and the terminal say the same things.
"""
